"""A history's lines and its headline, from the rows of primitives or of handshakes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pqlab_core import stats
from pqlab_core.compare.contender import Statistic
from pqlab_core.compare.wording import ACTIVITIES, handshake_activity
from pqlab_core.history.periods import BuildDescription, DatedRow, HistoryRun, periods_of
from pqlab_core.history.result import HistoryLine
from pqlab_core.history.wording import headline_of
from pqlab_core.inference import Estimate
from pqlab_core.measurement import stable_hash
from pqlab_core.primitives.row import PrimitiveRow
from pqlab_core.tls import timing
from pqlab_core.tls.comparisons import Measure, estimate_of, nearest_measure, statistic_of
from pqlab_core.tls.row import HandshakeRow
from pqlab_core.tls.scenario import variant_of
from pqlab_core.tls.sweeps import suitable_statistic

_OPERATIONS = ("keygen", "encaps", "decaps", "sign", "verify")


@dataclass(frozen=True)
class Findings:
    lines: list[HistoryLine]
    # The one that was used, which may not be the one asked for.
    statistic: timing.Statistic
    headline: str | None
    caveats: list[str]


def primitive_lines(
    series: Sequence[Sequence[DatedRow[PrimitiveRow]]], statistic: Statistic
) -> Findings:
    """Each series is oldest first."""
    timed = [[each for each in rows if each.row.mean_ns] for rows in series]
    own = [kept for rows in timed if (kept := [r for r in rows if not r.row.source])]
    foreign = [kept for rows in timed if (kept := [r for r in rows if r.row.source])]
    caveats = []
    if foreign and own and statistic == "median":
        foreign = []
        caveats.append("Other tools' imported results have no median. Show means to include them.")
    elif foreign:
        statistic = "mean"
        caveats.append(
            "Other tools' results are means with no interval. They have lines of their own, "
            "and their changes get no verdict."
        )
    lines = [_primitive_line(rows, statistic) for rows in own + foreign]
    lines.sort(key=lambda line: (_OPERATIONS.index(line.operation), line.implementation))
    activities = {str(name): words for name, words in ACTIVITIES.items()}
    headline = headline_of(lines, lambda line: activities[line.operation])
    return Findings(lines, statistic, headline, caveats)


def handshake_lines(
    series: Sequence[Sequence[DatedRow[HandshakeRow]]],
    measure: Measure,
    asked: timing.Statistic | None,
) -> Findings:
    """Each method version has lines of its own, and the headline is about the newest."""
    rows = [each.row for members in series for each in members]
    statistic = statistic_of(measure, asked or suitable_statistic(rows))
    grouped = defaultdict(list)
    for index, members in enumerate(series):
        for each in members:
            if estimate := estimate_of(each.row, nearest_measure(each.row, measure), statistic):
                run = HistoryRun(each, estimate, _handshake_build(each.row))
                grouped[each.row.method_version, index].append(run)
    versions = sorted({version for version, _ in grouped}, reverse=True)
    by_version = [
        [_handshake_line(runs, measure) for (own, _), runs in grouped.items() if own == version]
        for version in versions
    ]
    lines = [line for members in by_version for line in members]
    caveats = []
    if len(versions) > 1:
        caveats.append("Each version of pqlab's method has its own lines, and none is compared.")
    if measure == "full_handshake" and any(line.operation == "handshake" for line in lines):
        caveats.append("Method 1 did not time the key share, so its lines start at ClientHello.")
    if any(row.target for row in rows):
        caveats.append("The builds are the client's. A change at the site is not marked.")
    headline = None
    if versions:
        shown = nearest_measure(next(r for r in rows if r.method_version == versions[0]), measure)
        headline = headline_of(by_version[0], lambda _: handshake_activity(shown, statistic))
    return Findings(lines, statistic, headline, caveats)


def _primitive_line(rows: Sequence[DatedRow[PrimitiveRow]], statistic: Statistic) -> HistoryLine:
    runs = [
        HistoryRun(each, _primitive_estimate(each.row, statistic), _primitive_build(each.row))
        for each in rows
    ]
    row = rows[-1].row
    facts = row.model_dump(include={"operation", "implementation", "revision", "conditions"})
    return HistoryLine(**facts, other_tool=row.source is not None, stretches=periods_of(runs))


def _primitive_estimate(row: PrimitiveRow, statistic: Statistic) -> Estimate:
    each = [getattr(repetition, f"{statistic}_ns") for repetition in row.repetitions]
    value = row.median_over_repetitions_ns if statistic == "median" else row.mean_ns
    assert value
    return Estimate(value, stats.across_repetitions(value, each), imported=row.source is not None)


def _primitive_build(row: PrimitiveRow) -> BuildDescription:
    facts = row.build.model_dump(exclude={"sha256"}) if row.build else {}
    return BuildDescription(
        version=row.build.version if row.build else None,
        sha256=row.build.sha256 if row.build and not row.source else None,
        code_path=row.code_path,
        facts=facts | {"code_path": row.code_path},
    )


def _handshake_line(runs: Sequence[HistoryRun[HandshakeRow]], measure: Measure) -> HistoryLine:
    row = runs[-1].stored.row
    subject = row.subject
    return HistoryLine(
        operation=nearest_measure(row, measure),
        implementation=variant_of(subject["algorithm"], subject["implementation"], row.conditions),
        revision=f"method {row.method_version}",
        conditions={},
        other_tool=False,
        stretches=periods_of(runs),
    )


def _handshake_build(row: HandshakeRow) -> BuildDescription:
    """A handshake runs on several libraries, so its hash is of all of theirs."""
    facts: dict[str, object] = {"congestion_control": row.congestion}
    for each in row.providers:
        side = f" on the {each.side}" if row.network == "agents" else ""
        build = each.build
        facts[each.algorithm + side] = f"{build.library} {build.version} ({each.code_path})"
    names = dict.fromkeys(f"{each.library} {each.version}" for each in row.builds)
    hashes = sorted({each.sha256 for each in row.builds})
    return BuildDescription(
        version=", ".join(names) or None,
        sha256=stable_hash(hashes) if len(hashes) > 1 else next(iter(hashes), None),
        code_path=", ".join(dict.fromkeys(each.code_path for each in row.providers)) or None,
        facts=facts,
    )
