"""What sets a repeat of a run apart from the original."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pqlab_core.export.ratios import RatioRow, ratio_rows
from pqlab_core.measurement import Measurement
from pqlab_core.reporting.columns import with_interval
from pqlab_core.reporting.phrases import listed
from pqlab_core.tls.row import HandshakeRow
from pqlab_core.workloads import ResultDocument

# A figure with its 95% interval, by what it is of.
Figures = dict[str, tuple[float, tuple[float, float] | None]]

_FACTS = ("cpu", "architecture", "os", "governor", "turbo", "pqlab")


def differences(original: ResultDocument, repeat: ResultDocument) -> Iterator[str]:
    for fact in _FACTS:
        before, now = (getattr(each.host, fact) for each in (original, repeat))
        if before != now:
            yield f"{fact} was {before!r} and is {now!r}"
    if _methods_differ(original, repeat):
        before, now = (listed(map(str, _methods(each))) for each in (original, repeat))
        yield f"the method was version {before} and is {now}, so the figures are not compared"
        return
    builds = {row.cell: row.build_facts for row in original.measurements}
    changed = [row for row in repeat.measurements if builds.get(row.cell) != row.build_facts]
    if changed:
        names = ", ".join(dict.fromkeys(_libraries(changed, original)))
        yield f"{len(changed)} of {len(repeat.measurements)} rows ran on another build of {names}"


def side_by_side(original: ResultDocument, repeat: ResultDocument) -> tuple[str, list[list[str]]]:
    """What is compared, and for each figure: its name, both values, and whether they agree."""
    what, before = _figures(original)
    if _methods_differ(original, repeat):
        return what, [
            [name, _worded(*each), "–", "another method"] for name, each in before.items()
        ]
    again, now = _figures(repeat)
    rows = []
    for name, first in before.items():
        second = now.get(name) if again == what else None
        agreement = "not repeated" if second is None else "no interval"
        if second and first[1] and second[1]:
            overlap = first[1][0] <= second[1][1] and second[1][0] <= first[1][1]
            agreement = "overlap" if overlap else "apart"
        rows.append([name, _worded(*first), _worded(*second) if second else "–", agreement])
    return what, rows


def _methods(document: ResultDocument) -> list[int]:
    return sorted({row.method_version for row in document.measurements})


def _methods_differ(original: ResultDocument, repeat: ResultDocument) -> bool:
    return bool(repeat.measurements) and _methods(original) != _methods(repeat)


def _libraries(changed: Sequence[Measurement], original: ResultDocument) -> Iterator[str]:
    """A handshake uses several, so only those whose build is new are named."""
    known = [build for row in original.measurements for build in row.builds]
    for row in changed:
        providers = row.providers if isinstance(row, HandshakeRow) else []
        new = [each.implementation for each in providers if each.build not in known]
        yield from new or [row.subject["implementation"]]


def _figures(document: ResultDocument) -> tuple[str, Figures]:
    """Ratios where there are any, since they carry over between runs better than times do."""
    ratios: Figures = {
        _ratio_name(each): (each.found.ratio, each.found.ci95)
        for each in ratio_rows(document)
        if each.found
    }
    if ratios:
        return "Ratio of times", ratios
    medians: Figures = {}
    settings = {each for row in document.measurements for each in row.conditions.items()}
    varied = {name for name, count in Counter(name for name, _ in settings).items() if count > 1}
    for row in document.measurements:
        times = (row.compared_timing if isinstance(row, HandshakeRow) else None) or row
        if (median := times.median_over_repetitions_ns) is not None:
            facts = [
                *row.subject.values(),
                *(f"{k}={v}" for k, v in row.conditions.items() if k in varied),
            ]
            low_high = times.median_over_repetitions_ci95_ns
            interval = low_high and (low_high[0] / 1000, low_high[1] / 1000)
            medians[" ".join(facts)] = (median / 1000, interval)
    return "Median in µs", medians


def _ratio_name(row: RatioRow) -> str:
    library = f" ({row.implementation})" if row.implementation else ""
    where = f": {row.measure}, {row.scenario}" if row.scenario else ""
    return f"{row.algorithm}{library} / {row.baseline}{where}"


def _worded(value: float, interval: tuple[float, float] | None) -> str:
    figure, ends = with_interval(value, interval)
    return f"{figure} ({ends})" if ends else str(figure)
