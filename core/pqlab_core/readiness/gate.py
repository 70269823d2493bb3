"""The conditions on which a pipeline can be made to fail."""

from collections.abc import Callable

from pqlab_core.readiness.pricing.budgets import BudgetOutcome
from pqlab_core.readiness.results import Assessment


def _assets(*statuses: str) -> Callable[[Assessment], list[str]]:
    def offenders(found: Assessment) -> list[str]:
        named = [each.system for each in found.assets if each.quantum_status in statuses]
        # Ciphers and hashes alone say nothing of what a quantum computer would break.
        empty = [
            each.name
            for each in found.systems
            if not (each.key_exchange.algorithms or each.authentication.algorithms)
        ]
        return list(dict.fromkeys(named + empty if "unknown" in statuses else named))

    return offenders


def _budgets(*outcomes: BudgetOutcome) -> Callable[[Assessment], list[str]]:
    return lambda found: [
        each.name
        for each in found.systems
        if each.cost and any(check.outcome in outcomes for check in each.cost.budgets)
    ]


def unchecked_budgets(found: Assessment) -> list[str]:
    """A sentence for each budget whose outcome is unknown."""
    return [
        f"The {check.budget} budget of {each.name} could not be checked. {check.reason}"
        for each in found.systems
        for check in (each.cost.budgets if each.cost else ())
        if check.outcome == "unknown"
    ]


# Each gives the names of the systems that meet it.
CONDITIONS: dict[str, Callable[[Assessment], list[str]]] = {
    "vulnerable": _assets("vulnerable"),
    "unknown": _assets("vulnerable", "unknown"),
    "non-compliant": lambda found: list(
        dict.fromkeys(each.system for each in found.assets if each.compliance == "fails")
    ),
    "not-ready": lambda found: [each.name for each in found.systems if each.state != "ready"],
    "overdue": lambda found: [each.name for each in found.systems if each.roadmap.overdue],
    "over-budget": _budgets("over", "unknown"),
    "clearly-over-budget": _budgets("over"),
}
