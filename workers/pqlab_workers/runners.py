"""Runs a spec of any workload, alone on this machine."""

from pkgutil import resolve_name

from pqlab_core.workloads import Spec
from pqlab_workers.context import JobContext
from pqlab_workers.machine.lock import machine_lock

# By name, so that an idle agent has loaded none of them.
RUNNERS = {
    "primitives": "pqlab_workers.primitives.runner:run_primitives",
}


def run_spec(spec: Spec, context: JobContext) -> None:
    def waiting() -> None:
        context.report(0, "Waiting for another measurement on this machine to end")

    with machine_lock(waiting):
        resolve_name(RUNNERS[spec.workload])(spec, context)
