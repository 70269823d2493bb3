"""The energy that a change adds, on one basis for all its terms."""

from pqlab_core.readiness.pricing.change import Quantity, unknown
from pqlab_core.readiness.pricing.evidence import Timing


def added_energy(terms: list[tuple[int, Timing]], is_measured: bool) -> tuple[Quantity, list[str]]:
    """Each term counts +1 for the replacement and -1 for what it replaces."""
    found = []
    for sign, timing in terms:
        if isinstance(timing.energy, str):
            return unknown(timing.energy), []
        found.append((sign, timing.energy))
    is_net = all(each.above_idle_mj is not None for _, each in found)
    total = sum(
        sign * ((each.above_idle_mj or 0) if is_net else each.gross_mj) for sign, each in found
    )
    kinds = {each.evidence for _, each in found}
    evidence = kinds.pop() if is_measured and len(kinds) == 1 else "estimated"
    basis = "The energy excludes the idle draw." if is_net else "The energy includes the idle draw."
    notes = dict.fromkeys(note for _, each in found for note in each.notes)
    return Quantity(total, evidence, tuple(dict.fromkeys(t.citation for _, t in terms))), [
        basis,
        *notes,
    ]
