"""A polynomial multiplication run, and the rules that it gives."""

from collections.abc import Sequence

from pqlab.tables import interval_text, print_table
from pqlab.tables.remarks import by_remedy, machine, print_remarks
from pqlab_core.polymul.fitting import fit
from pqlab_core.polymul.row import PolymulRow
from pqlab_core.polymul.rules import RuleTable
from pqlab_core.polymul.summary import MethodContest, MethodStanding, summarise
from pqlab_core.units import duration, number_ends, significant
from pqlab_core.workloads import ResultDocument

_FIGURES = ("Threads", "Cost", "Ratio", "95% interval", "Median", "95% interval", "p99", "Samples")


def print_results(document: ResultDocument) -> None:
    rows = document.rows_of(PolymulRow)
    summary = summarise(rows)
    by_key = {(row.degree, row.load_percent, row.method, row.threads): row for row in rows}
    print(*filter(None, (summary.headline, summary.parallel_toom_cook, *summary.caveats)), sep="\n")
    for contest in summary.contests:
        print(f"\n{_setting(contest)}, against {contest.baseline}:")
        lines = [
            _cells(by_key[contest.degree, contest.load_percent, each.method, each.threads], each)
            for each in contest.standings
        ]
        print_table(("Method", "Verdict"), _FIGURES, lines)
    if summary.contests:
        print("\nCost is the time of a multiplication, as the geometric mean of the repetitions'")
        print("means. Unlike the median, it includes time that threads spent waiting for a core.")
    if len(summary.contests) > 1 and (table := fit(rows)):
        _print_rules(table)
    _print_remarks(rows)
    paths = "".join({f" Code path: {row.code_path}." for row in rows if row.code_path})
    print(f"\n{machine(document.host)}{paths}")


def _setting(contest: MethodContest) -> str:
    load = f"{contest.load_percent}% load ({contest.achieved_load_percent}% achieved)"
    return f"Degree {contest.degree}, {load if contest.load_percent else 'no load'}"


def _cells(row: PolymulRow, standing: MethodStanding) -> list[str]:
    assert row.median_over_repetitions_ns and row.p99_ns
    return [
        f"auto ({row.chosen_method})" if row.chosen_method else row.method,
        (standing.verdict or "baseline").replace("_", " "),
        str(row.threads),
        duration(standing.cost_ns),
        f"{significant(standing.ratio)}×",
        "–".join(number_ends(*standing.ci95)) if standing.ci95 else "–",
        duration(row.median_over_repetitions_ns),
        interval_text(row.median_over_repetitions_ci95_ns),
        duration(row.p99_ns),
        f"{row.n:,}",
    ]


def _print_rules(table: RuleTable) -> None:
    lines = [
        [
            str(band.free_cores),
            str(band.from_degree),
            ", ".join(
                f"{step.method} from {step.from_load}% load" if step.from_load else step.method
                for step in band.steps
            ),
        ]
        for band in table.bands
    ]
    print("\nThe method to choose, interpolated between the degrees and loads measured:")
    print_table(("Free cores", "From degree", "Method"), (), lines)


def _print_remarks(rows: Sequence[PolymulRow]) -> None:
    remarks = [f"{row.status.upper()}: {row.error}" for row in rows if row.status != "ok"]
    remarks += [f"Note: {note}" for row in rows for note in row.notes]
    warnings = (
        (f"{row.method} at degree {row.degree} and {row.load_percent}% load", warning)
        for row in rows
        for warning in row.warnings
    )
    print_remarks([*remarks, *by_remedy(warnings)])
