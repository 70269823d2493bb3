from typing import TYPE_CHECKING, Any

from click import Choice, Option

from pqlab.workloads.workload import Workload
from pqlab_core.errors import InputError

if TYPE_CHECKING:
    from pqlab_core.shor.spec import ShorSpec
    from pqlab_core.workloads import ResultDocument
    from pqlab_workers.settings import OperatorSettings


def _spec_fields(**given: Any) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value is not None}


def _check_qiskit(
    _spec: "ShorSpec", settings: "OperatorSettings", _given: dict[str, Any]
) -> "OperatorSettings":
    from pqlab_workers.shor.capabilities import qiskit_capability

    if not (qiskit := qiskit_capability()).available:
        raise InputError(f"{qiskit.detail}. {qiskit.remedy}")
    return settings


def _print_results(document: "ResultDocument") -> None:
    from pqlab.tables.shor import print_results

    print_results(document)


SHOR = Workload(
    name="shor",
    help="Factor a small number with Shor's algorithm.\n\nIt runs on a noiseless simulator.",
    options=[
        Option(
            ["--n"],
            type=int,
            required=True,
            help="The number to factor, an odd composite from 15 to 2047.",
        ),
        Option(["--a"], type=int, help="The base whose period is sought.  [default: 2]"),
        Option(["--shots"], type=int, help="Runs of the circuit.  [default: 4096]"),
        Option(
            ["--counting-qubits"],
            type=int,
            help="The bits of phase to measure.  [default: twice the bit length of N]",
        ),
        Option(
            ["--form"],
            type=Choice(["standard", "iterative"]),
            help="The circuit. The iterative one reuses a single control qubit.  "
            "[default: standard up to 21 qubits]",
        ),
        Option(["--seed"], type=int, help="Seeds the simulator."),
    ],
    spec_fields=_spec_fields,
    print_results=_print_results,
    prepare_here=_check_qiskit,
)
