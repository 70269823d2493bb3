"""Compares the releases that lines need with those that a system runs, and says what was tested."""

from collections.abc import Sequence

from pqlab_core.readiness.advice.records import Configuration, Snippet
from pqlab_core.readiness.software import Release, Software
from pqlab_core.readiness.wording import listed

_HYBRIDS = ("X25519MLKEM768", "SecP256r1MLKEM768", "SecP384r1MLKEM1024")
_ON_OPENSSL = (*_HYBRIDS, "ML-KEM-1024", "ML-DSA-44", "ML-DSA-65", "ML-DSA-87")
# The tests start each of these with the lines for each of its algorithms.
TESTED: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("OpenSSL", "nginx", "Apache", "HAProxy"), _ON_OPENSSL),
    "Caddy": _HYBRIDS[:1],
    "Go": _HYBRIDS,
    "OpenSSH": (*_HYBRIDS[:2], "MLDSA44-Ed25519"),
}


def configuration(
    needs: Sequence[Release],
    algorithms: Sequence[str],
    snippets: Sequence[Snippet],
    as_tested: bool = True,
) -> Configuration:
    """The first of `needs` is the software whose syntax the snippets have."""
    software = needs[0].name
    return Configuration(
        software=software,
        least_version=" on ".join(map(str, needs)),
        tested=as_tested and all(each in TESTED.get(software, ()) for each in algorithms),
        snippets=list(snippets),
    )


def upgrade(software: Software, needs: Sequence[Release]) -> str | None:
    old = [
        f"{have} to {need}"
        for need in needs
        if (have := _running(software, need)) and have.version < need.version[: len(have.version)]
    ]
    return f"Upgrade {listed(old)} or later first." if old else None


def version_notes(software: Software, needs: Sequence[Release], command: str) -> list[str]:
    """For the releases whose version the inventory leaves open."""
    unsure = [
        str(need)
        for need in needs
        if not (have := _running(software, need))
        or (have.version != need.version and have.version == need.version[: len(have.version)])
    ]
    if not unsure:
        return []
    return [
        f"Confirm with `{command}` that it runs {listed(unsure)} or later. If not, upgrade first."
    ]


def no_release(software: str, algorithm: str) -> str:
    return f"pqlab knows of no release of {software} that supports {algorithm}."


def stand_in_notes(software: Software, form: str) -> list[str]:
    if form in (each.name for each in (software.product, software.library) if each):
        return []
    return [f"The inventory names no software that pqlab can configure, so this is for {form}."]


def _running(software: Software, need: Release) -> Release | None:
    named = (software.product, software.library)
    return next((each for each in named if each and each.name == need.name), None)
