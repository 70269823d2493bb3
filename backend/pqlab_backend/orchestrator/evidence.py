"""Reads the measurements that an agent's rules and simulations rest on."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Select, func, select, tuple_
from sqlalchemy.orm import Session

from pqlab_backend.jobs.models import Job
from pqlab_backend.kit.errors import ExpiredError
from pqlab_backend.measurements.models import OF_LATEST_ATTEMPT, Measurement, SampleBlock, Series
from pqlab_backend.measurements.packing import unpack
from pqlab_core.polymul.fitting import can_inform_rules
from pqlab_core.polymul.handover import Floats, Measured
from pqlab_core.polymul.methods import FixedMethod
from pqlab_core.polymul.row import PolymulRow


@dataclass(frozen=True)
class Stored:
    id: int
    run_id: int
    row: PolymulRow


def of_machine(session: Session, machine_id: int) -> list[Stored]:
    """For each degree, the one finished job that covered most of it, and of equals the newest.

    Methods are thus only ever set against those that they alternated with.
    """
    coverage = _timed(machine_id, Series.algorithm, Job.id).group_by(Series.algorithm, Job.id)
    # Later entries replace earlier ones.
    jobs = {each[0]: each[1] for each in session.execute(coverage.order_by(func.count(), Job.id))}
    chosen = _timed(machine_id, Measurement.id, Job.run_id, Measurement.row).where(
        tuple_(Series.algorithm, Job.id).in_(list(jobs.items()))
    )
    found = [
        Stored(measurement_id, run_id, PolymulRow.model_validate(row))
        for measurement_id, run_id, row in session.execute(chosen.order_by(Measurement.id))
    ]
    return [each for each in found if can_inform_rules(each.row)]


def samples_at(session: Session, stored: list[Stored], degree: int) -> tuple[Measured, int]:
    """With the size of the largest pool measured, which is the one whose samples are given."""
    rows = {each.id: each.row for each in stored if each.row.degree == degree}
    pool = max(row.threads for row in rows.values())
    wanted = [key for key, row in rows.items() if row.threads in (1, pool)]
    expired = select(Measurement.id).where(Measurement.samples_expired_at.is_not(None))
    if session.scalar(expired.where(Measurement.id.in_(wanted)).limit(1)):
        raise ExpiredError(
            f"the simulation draws on raw samples, and those of degree {degree} have expired; "
            "measure it again"
        )
    blocks: dict[int, list[int]] = defaultdict(list)
    query = select(SampleBlock.measurement_id, SampleBlock.ns)
    for key, packed in session.execute(query.where(SampleBlock.measurement_id.in_(wanted))):
        blocks[key] += unpack(packed)
    measured: dict[FixedMethod, dict[int, Floats]] = defaultdict(dict)
    for key in sorted(blocks):
        row = rows[key]
        assert row.method != "auto"
        measured[row.method][row.load_percent] = np.array(blocks[key], dtype=np.float64)
    return dict(measured), pool


def _timed(machine_id: int, *columns: Any) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns)
        .select_from(Measurement)
        .join(Series, Measurement.series_id == Series.id)
        .join(Job, OF_LATEST_ATTEMPT)
        .where(
            Series.machine_id == machine_id,
            Series.workload == "polymul",
            Series.implementation != "auto",
            Measurement.status == "ok",
            Measurement.accepted.is_(True),
            Job.status == "finished",
        )
    )
