"""How and where a system is priced, and against which of today's algorithms."""

from dataclasses import dataclass
from typing import NamedTuple

from pqlab_core.catalog import ALGORITHMS
from pqlab_core.errors import quoted
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.pricing.evidence import Archive, Route
from pqlab_core.readiness.pricing.stacks import OwnStack
from pqlab_core.readiness.sanitising import folded
from pqlab_core.readiness.uses import (
    ROLE_TITLES,
    ROLES,
    Exchange,
    Protocol,
    Role,
    UseName,
    exchange_of,
)
from pqlab_core.tls.links import PROFILES, Link

_LINKS = {folded(name): name for name in PROFILES} | {"4g": "lte", "narrowbandiot": "nb-iot"}
_USUAL: dict[Role, str] = {"key_exchange": "X25519", "authentication": "ECDSA-P256"}
# For a gateway with no sound group today. Every policy takes it in a hybrid.
SOUND_GROUP = "ECDH-P384"


class Deployment(NamedTuple):
    """The facts of a system that its prices depend on."""

    use: UseName | None
    protocol: Protocol | None
    mutual: bool
    resumed_share: float
    stack: OwnStack
    client: str | None
    server: str | None
    link: str | None

    @classmethod
    def of(cls, system: System) -> "Deployment":
        protocol, where = system.protocol, (system.client_machine, system.server_machine)
        share = system.resumption_share if protocol in ("tls", "quic") else None
        # An SSH client proves itself only at the login, after the handshake.
        mutual = system.is_mutual and protocol != "ssh"
        stack = OwnStack(system.software)
        return cls(system.use, protocol, mutual, share or 0, stack, *where, system.link)

    @property
    def is_measured_whole(self) -> bool:
        return self.protocol in ("tls", "quic", "ssh")

    def exchange(self, role: Role) -> Exchange:
        return exchange_of(role, self.use or "other", self.protocol, self.mutual)


@dataclass(frozen=True)
class Setting:
    route: Route | None
    # A profile's name, which may be known where the machines are not.
    link: str | None
    # Why there is no route, or what stands in for a part of it that nobody named.
    problem: str | None = None
    stand_in: str | None = None

    @property
    def profile(self) -> Link:
        return PROFILES[self.link or "ideal"]


@dataclass(frozen=True, eq=False)
class Situation:
    deployment: Deployment
    setting: Setting
    # The catalog's names for its key exchange and its signature.
    today: tuple[str, str]
    # The group that IKEv2 keeps in IKE_SA_INIT, which the catalog may lack.
    classical_group: str
    notes: list[str]

    def baseline(self, role: Role) -> str:
        """What its costs are counted from."""
        return self.replaced(role) or self.classical_group

    def replaced(self, role: Role) -> str | None:
        """Null in IKEv2, where ML-KEM is added to the classical group."""
        name = self.today[ROLES.index(role)]
        if self.deployment.protocol != "ikev2" or role != "key_exchange":
            return name
        halves = ALGORITHMS[name].parts or (name,)
        return next((each for each in halves if ALGORITHMS[each].generation != "classical"), None)


def situation_of(
    archive: Archive, deployment: Deployment, in_use: tuple[tuple[str, ...] | None, ...]
) -> Situation:
    """`in_use` has the algorithms of each role, or null for a role that the system lacks."""
    found = _setting(archive, deployment.client, deployment.server, deployment.link)
    today = [_baseline(r, names or (), deployment) for r, names in zip(ROLES, in_use, strict=True)]
    notes = [note for (_, note), names in zip(today, in_use, strict=True) if names is not None]
    is_named = deployment.use or deployment.protocol
    notes += [
        found.stand_in,
        None if is_named else "No use is given, so it is priced as a generic handshake.",
    ]
    groups = (each.classical_half or each for each in map(identify, in_use[0] or ()))
    usable = (each for each in groups if each.family in ("ECDH", "DH") and not each.only_family)
    group = next((each.name for each in usable if not each.warning), SOUND_GROUP)
    return Situation(deployment, found, (today[0][0], today[1][0]), group, [*filter(None, notes)])


def _setting(archive: Archive, client: str | None, server: str | None, link: str | None) -> Setting:
    found = _LINKS.get(folded(link or "ideal"))
    if not archive.machines:
        return Setting(None, found, "No measurements were given.")
    machines, unsaid = [], []
    for side, name in (("client", client), ("server", server)):
        if name is None and len(archive.machines) > 1:
            return Setting(None, found, f"The inventory names no {side} machine.")
        known = archive.machine_called(name) if name else None
        if name is not None and known is None:
            return Setting(None, found, f"No machine is named {quoted(name)}.")
        machines.append(known or archive.machines[0])
        unsaid += [] if name else [side]
    if found is None:
        return Setting(None, None, f"No link profile is named {quoted(link or '')}.")
    stand_ins = []
    if unsaid:
        stand_ins.append(
            f"No {' or '.join(unsaid)} machine is named: {archive.machines[0]} stands in."
        )
    if link is None:
        stand_ins.append("No link is named: an ideal one stands in.")
    return Setting(Route(machines[0], machines[1], found), found, None, " ".join(stand_ins) or None)


def _baseline(
    role: Role, in_use: tuple[str, ...], deployment: Deployment
) -> tuple[str, str | None]:
    """The catalog's algorithm that stands for today's, with a note if it is not that itself."""
    is_kex = role == "key_exchange"
    # Of several groups, clients mostly pick X25519. The first signature is a leaf's.
    ranked = sorted(
        map(identify, in_use),
        key=lambda each: (each.status != "vulnerable", is_kex and each.name != _USUAL[role]),
    )
    broken = [each for each in ranked if each.status == "vulnerable"]
    adds_to_it = is_kex and deployment.protocol == "ikev2"
    # None of these protocols has RSA key transport in a version that takes ML-KEM.
    no_rsa = is_kex and deployment.is_measured_whole
    usable = [each for each in broken or ranked if not (no_rsa and each.family == "RSA")]
    prefix = "ECDH-" if is_kex else "ECDSA-"
    for each in usable:
        name = (each.post_quantum_half or each).name if adds_to_it else each.name
        name = name.replace("EC-", prefix, 1).replace("ECIES-", prefix, 1)
        if name in ALGORITHMS and ("kem" if is_kex else "signature") in ALGORITHMS[name].kinds:
            if broken and is_kex and any(each.status in ("hybrid", "safe") for each in ranked):
                return name, (
                    f"The key exchange's cost is that of a peer that still uses {name}. Peers that "
                    "already take the post-quantum one pay it today."
                )
            several = len(broken) > 1 and not adds_to_it
            return (
                name,
                f"It uses several algorithms, and the cost is counted from {name}." * several
                or None,
            )
    name = "RSA-2048" if usable and usable[0].family == "RSA" else _USUAL[role]
    if deployment.protocol == "ssh" and name == _USUAL["authentication"]:
        name = "Ed25519"
    today = ranked[0].name if ranked else f"its unknown {ROLE_TITLES[role].lower()}"
    return name, None if adds_to_it else f"{name} stands in for {today}."
