"""What sets a repeat of a run apart from the original."""

from collections.abc import Iterator

from pqlab_core.workloads import ResultDocument

_FACTS = ("cpu", "architecture", "os", "governor", "turbo", "pqlab")


def differences(original: ResultDocument, repeat: ResultDocument) -> Iterator[str]:
    for fact in _FACTS:
        before, now = (getattr(each.host, fact) for each in (original, repeat))
        if before != now:
            yield f"{fact} was {before!r} and is {now!r}"
    builds = {row.cell: row.build_facts for row in original.measurements}
    changed = [row for row in repeat.measurements if builds.get(row.cell) != row.build_facts]
    if changed:
        names = ", ".join(dict.fromkeys(row.subject["implementation"] for row in changed))
        yield f"{len(changed)} of {len(repeat.measurements)} rows ran on another build of {names}"
