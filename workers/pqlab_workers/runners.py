"""Runs a spec of any workload, alone on this machine."""

from pqlab_core.workloads import Spec
from pqlab_workers.context import JobContext
from pqlab_workers.machine.lock import machine_lock
from pqlab_workers.primitives.runner import run_primitives

RUNNERS = {"primitives": run_primitives}


def run_spec(spec: Spec, context: JobContext) -> None:
    def waiting() -> None:
        context.report(0, "Waiting for another measurement on this machine to end")

    with machine_lock(waiting):
        RUNNERS[spec.workload](spec, context)
