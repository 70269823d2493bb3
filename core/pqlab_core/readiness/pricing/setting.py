"""Where a system is priced, and against which of today's algorithms."""

from dataclasses import dataclass

from pqlab_core.catalog import ALGORITHMS
from pqlab_core.errors import quoted
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.pricing.evidence import Archive, Route
from pqlab_core.readiness.text import folded
from pqlab_core.readiness.uses import ROLE_TITLES, Role
from pqlab_core.tls.links import PROFILES

_LINKS = {folded(name): name for name in PROFILES} | {"4g": "lte", "narrowbandiot": "nb-iot"}
_USUAL: dict[Role, str] = {"key_exchange": "X25519", "authentication": "ECDSA-P256"}


@dataclass(frozen=True)
class Setting:
    route: Route | None
    # Why there is no route, or what stands in for a part of it that nobody named.
    problem: str | None = None
    stand_in: str | None = None


def setting(archive: Archive, client: str | None, server: str | None, link: str | None) -> Setting:
    if not archive.machines:
        return Setting(None, problem="No measurements were given.")
    by_name = {name.casefold(): name for name in archive.machines}
    machines, unsaid = [], []
    for side, name in (("client", client), ("server", server)):
        if name is None and len(archive.machines) > 1:
            return Setting(None, problem=f"The inventory names no {side} machine.")
        if name is not None and name.casefold() not in by_name:
            return Setting(None, problem=f"No machine is named {quoted(name)}.")
        machines.append(by_name[name.casefold()] if name else archive.machines[0])
        unsaid += [] if name else [side]
    found = _LINKS.get(folded(link or "ideal"))
    if found is None:
        return Setting(None, problem=f"No link profile is named {quoted(link or '')}.")
    stand_ins = []
    if unsaid:
        stand_ins.append(
            f"No {' or '.join(unsaid)} machine is named: {archive.machines[0]} stands in."
        )
    if link is None:
        stand_ins.append("No link is named: an ideal one stands in.")
    return Setting(Route(machines[0], machines[1], found), None, " ".join(stand_ins) or None)


def baseline(role: Role, in_use: tuple[str, ...], is_tls: bool) -> tuple[str, str | None]:
    """The catalog's algorithm that stands for today's, with a note if it is not that itself."""
    broken_first = sorted(map(identify, in_use), key=lambda each: each.status != "vulnerable")
    broken = [each for each in broken_first if each.status == "vulnerable"]
    # TLS 1.3 has no RSA key transport.
    no_rsa = is_tls and role == "key_exchange"
    usable = [each for each in broken or broken_first if not (no_rsa and each.family == "RSA")]
    prefix = "ECDH-" if role == "key_exchange" else "ECDSA-"
    for each in usable:
        name = each.name.replace("EC-", prefix, 1).replace("ECIES-", prefix, 1)
        if name in ALGORITHMS:
            several = len(broken) > 1
            return (
                name,
                f"Of its several algorithms, {name} is taken as today's." if several else None,
            )
    name = "RSA-2048" if usable and usable[0].family == "RSA" else _USUAL[role]
    today = broken_first[0].name if broken_first else f"its unknown {ROLE_TITLES[role].lower()}"
    return name, f"{name} stands in for {today}."
