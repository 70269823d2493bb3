"""An assessment for a terminal."""

import click

from pqlab.tables import print_table
from pqlab.tables.stages import print_stages
from pqlab_core.readiness.pricing.cost import Cost, Price
from pqlab_core.readiness.results import (
    Assessment,
    AssetAssessment,
    Recommendation,
    SystemAssessment,
)
from pqlab_core.readiness.sanitising import label
from pqlab_core.readiness.verdicts import STATE_TITLES, reasons_for
from pqlab_core.readiness.wording import counted, listed

MOST_ROWS = 50


def print_assessment(assessment: Assessment) -> None:
    click.echo(assessment.summary.headline)
    for point in assessment.summary.points:
        click.echo(f"- {point}")
    click.echo()
    print_table(
        ("System", "Key exchange", "Authentication", "Start by", "Deadline", "Move to"),
        ("Added p95", "Added bytes", "Risk"),
        [_system_row(each) for each in assessment.systems[:MOST_ROWS]],
    )
    _say_what_is_left(len(assessment.systems), "system")
    print_stages(assessment.systems)
    if failing := [each for each in assessment.assets if each.compliance != "passes"]:
        click.echo(f"\nAssets that do not pass {assessment.policy.title}:")
        failing.sort(key=lambda each: each.compliance)
        rows = [
            [
                label(each.system, 40),
                label(each.name, 40) if each.name != each.system else "–",
                listed(each.algorithms, 3) or "–",
                each.quantum_status,
                _why(each),
            ]
            for each in failing[:MOST_ROWS]
        ]
        print_table(("System", "Asset", "Algorithms", "Status", "Why"), (), rows)
        _say_what_is_left(len(failing), "asset")


def _why(asset: AssetAssessment) -> str:
    reasons = reasons_for([each for each in asset.findings if each.compliance != "passes"])
    if asset.incomplete or not reasons:
        reasons.append("Not all of its algorithms are known.")
    return " ".join(reasons)


def _system_row(system: SystemAssessment) -> list[str]:
    plan, cost = system.roadmap, system.cost
    return [
        label(system.name, 40),
        STATE_TITLES[system.key_exchange.state],
        STATE_TITLES[system.authentication.state],
        "now" if plan.overdue else str(plan.latest_start or ("unknown" if plan.missing else "–")),
        str(plan.deadline or "–"),
        ", ".join(map(_advised, system.recommendations)) or "–",
        *(
            ["–"] * 2
            if cost is None
            else [_shown(cost.p95_ns, cost), _shown(cost.wire_bytes, cost)]
        ),
        str(system.risk),
    ]


def _advised(advice: Recommendation) -> str:
    return (advice.algorithm or "none allowed") + f" ({advice.qualifier})" * bool(advice.qualifier)


def _shown(price: Price, cost: Cost) -> str:
    where = " on a stand-in" * bool(cost.stand_in and price.citations)
    return f"{price.text} ({price.evidence}{where})" if price.text else "–"


def _say_what_is_left(count: int, noun: str) -> None:
    if count > MOST_ROWS:
        click.echo(f"Use --format json to see {counted(count - MOST_ROWS, f'more {noun}')}.")
