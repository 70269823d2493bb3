"""A run of Shor's algorithm."""

from pqlab.tables import print_table
from pqlab_core.shor.row import ShorOutcome, ShorRow
from pqlab_core.workloads import ResultDocument

_OUTCOMES_SHOWN = 12


def print_results(document: ResultDocument) -> None:
    for row in document.rows_of(ShorRow):
        _print_row(row)


def _print_row(row: ShorRow) -> None:
    if row.success_rate_ci95 is None:
        print(f"{row.status.upper()}: {row.error}")
        return
    low, high = row.success_rate_ci95
    if row.factors:
        print(f"{row.modulus} = {_product(row.factors)}, from the base {row.base}.")
    else:
        print(f"No shot factored {row.modulus}. {row.explanation}")
    print(
        f"{row.successes:,} of {row.shots:,} shots succeeded: {row.success_rate:.1%} (95% interval "
        f"{low:.1%} to {high:.1%}). Exact theory gives {row.theoretical_success_rate:.1%}.\n"
    )
    shown = row.outcomes[:_OUTCOMES_SHOWN]
    titles = ("Outcome", "Shots", "Expected", "Phase", "Candidate period", "Valid", "Factors")
    print_table((), titles, [_cells(each) for each in shown])
    if others := (row.distinct_outcomes or 0) - len(shown):
        shots = row.shots - sum(each.count for each in shown)
        print(f"--format json lists {others:,} rarer outcomes, which came from {shots:,} shots.")
    print(
        f"\nThe {row.form} circuit has {row.qubits} qubits and measures {row.counting_qubits} bits "
        f"of phase. It was simulated without noise in {row.simulation_seconds:.2f} s by "
        f"{row.simulator}."
    )


def _cells(outcome: ShorOutcome) -> list[str]:
    return [
        str(outcome.value),
        f"{outcome.count:,}",
        f"{outcome.expected_count:,.1f}",
        f"{outcome.phase:.4f}",
        str(outcome.candidate_period) if outcome.value else "–",
        "yes" if outcome.valid else "no",
        _product(outcome.factors) or "–",
    ]


def _product(factors: list[int]) -> str:
    return " × ".join(map(str, factors))
