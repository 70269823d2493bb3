"""Turns the counts of a circuit's outcomes into a row."""

from collections.abc import Mapping

from pqlab_core.shor import number_theory, periods
from pqlab_core.shor.row import MAX_OUTCOMES, ShorOutcome, ShorRow, blank_row
from pqlab_core.shor.spec import ShorSpec
from pqlab_core.stats import wilson_interval


def analyse(spec: ShorSpec, counts: Mapping[int, int]) -> ShorRow:
    """A shot succeeds when its own candidate period is valid and gives a factor."""
    row, n, a = blank_row(spec), spec.n, spec.a
    row.period = number_theory.order(a, n)
    values = sorted(counts, key=lambda value: (-counts[value], value))
    candidates = periods.candidate_periods(values, spec.phase_bits, n).tolist()
    chances = periods.probabilities(values, spec.phase_bits, row.period).tolist()
    row.shots = sum(counts.values())
    outcomes = [
        ShorOutcome(
            value=value,
            count=counts[value],
            expected_count=round(chance * row.shots, 3),
            phase=value / 2**spec.phase_bits,
            candidate_period=candidate,
            valid=pow(a, candidate, n) == 1,
            factors=number_theory.factors_from(candidate, a, n),
        )
        for value, candidate, chance in zip(values, candidates, chances, strict=True)
    ]
    row.outcomes, row.distinct_outcomes = outcomes[:MAX_OUTCOMES], len(outcomes)
    row.factors = next((each.factors for each in outcomes if each.factors), [])
    row.successes = sum(each.count for each in outcomes if each.factors)
    row.success_rate = row.successes / row.shots
    row.success_rate_ci95 = wilson_interval(row.success_rate, row.shots)
    row.theoretical_success_rate = periods.exact_success_rate(n, a, spec.phase_bits)
    if reason := number_theory.why_base_fails(a, n):
        row.suggested_base = number_theory.working_base(n)
        row.explanation = (
            f"The base {a} is unlucky: {reason}. More shots will not help, so "
            f"try a = {row.suggested_base}."
        )
    elif not row.successes:
        coarse = spec.phase_bits < 2 * n.bit_length()
        remedy = f"use {2 * n.bit_length()} counting qubits" if coarse else "take more shots"
        row.explanation = (
            f"The base can work, but a shot succeeds with a probability of "
            f"{row.theoretical_success_rate:.1%}, and none did; {remedy}."
        )
    return row
