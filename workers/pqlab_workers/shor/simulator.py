"""What the child process does for a run. Qiskit is loaded here, and never into the agent."""

import time
from functools import lru_cache
from typing import Any

import qiskit
import qiskit_aer

from pqlab_workers.shor import circuits

_SHARED_STATE_QUBITS = 21


def simulate(form: str, n: int, a: int, phase_bits: int, shots: int, seed: int) -> dict[str, Any]:
    circuit = _circuit(form, n, a, phase_bits)
    started = time.monotonic()
    # Aer runs every gate of these circuits as it is, so nothing is transpiled.
    backend = qiskit_aer.AerSimulator(
        method="statevector",
        fusion_enable=False,
        # Threads that share one state meet after every gate, which crawls on a busy machine.
        statevector_parallel_threshold=_SHARED_STATE_QUBITS,
    )
    result = backend.run(circuit, shots=shots, seed_simulator=seed).result()
    if not result.success:
        raise RuntimeError(result.status)
    return {
        "counts": [[int(bits, 2), count] for bits, count in result.get_counts().items()],
        "qubits": circuit.num_qubits,
        "seconds": time.monotonic() - started,
        "simulator": f"Qiskit {qiskit.__version__}, Aer {qiskit_aer.__version__}",
    }


@lru_cache(maxsize=1)
def _circuit(form: str, n: int, a: int, phase_bits: int) -> qiskit.QuantumCircuit:
    build = circuits.standard if form == "standard" else circuits.iterative
    return build(n, a, phase_bits)
