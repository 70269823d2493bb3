"""What follows a table: failures, notes, warnings and the machine."""

from collections import defaultdict
from collections.abc import Iterable

from pqlab_core.host import Build, Host
from pqlab_core.measurement import NoiseWarning

_MOST_WARNINGS_OF_A_KIND = 3


def print_remarks(remarks: Iterable[str]) -> None:
    if distinct := dict.fromkeys(remarks):
        print("", *distinct, sep="\n")


def by_remedy(warnings: Iterable[tuple[str, NoiseWarning]]) -> list[str]:
    """Each warning comes with the name of its row."""
    findings: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, warning in warnings:
        findings[warning.remedy][warning.evidence].append(name)
    remarks = []
    for remedy, by_evidence in findings.items():
        groups = list(by_evidence.items())
        lines = [f"{_rows(names)}: {text}" for text, names in groups[:_MOST_WARNINGS_OF_A_KIND]]
        if hidden := sum(len(names) for _, names in groups[_MOST_WARNINGS_OF_A_KIND:]):
            lines.append(f"--format json lists {hidden} more of this kind.")
        remarks.append("\n  ".join([f"Warning: {lines[0]}", *lines[1:], remedy]))
    return remarks


def _rows(names: list[str]) -> str:
    return " and ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} other rows"


def compiled_sources(users: Iterable[tuple[str, Build | None]]) -> list[str]:
    """Each build comes with its implementation's name."""
    return [
        f"{name}: source SHA-256 {build.source_sha256[:12]}, {build.compiler}, {build.flags}"
        for name, build in users
        if build and build.source_sha256
    ]


def machine(host: Host) -> str:
    return ", ".join(filter(None, (host.cpu, host.cores_text, host.os))) + "."
