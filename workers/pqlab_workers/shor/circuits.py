"""The period-finding circuits. They are built from N and the base, and from nothing else."""

from collections.abc import Sequence
from math import pi

from qiskit import QuantumCircuit
from qiskit.circuit.library import DiagonalGate

from pqlab_workers.shor.permutation import as_flips, multiplication


def qft(width: int) -> QuantumCircuit:
    circuit = QuantumCircuit(width)
    for target in reversed(range(width)):
        circuit.h(target)
        for control in reversed(range(target)):
            circuit.cp(pi / 2 ** (target - control), control, target)
    for low in range(width // 2):
        circuit.swap(low, width - 1 - low)
    return circuit


def multiply_if(
    circuit: QuantumCircuit, control: int, work: Sequence[int], factor: int, n: int
) -> None:
    """Appends |x> -> |factor * x mod n>, for when the control is 1."""
    for bit, where in as_flips(multiplication(factor, n)):
        # Between two Hadamard gates, a change of sign is a flip.
        signs = [-1 if marked and state >> bit & 1 else 1 for state, marked in enumerate(where)]
        circuit.h(work[bit])
        circuit.append(DiagonalGate([1] * len(signs) + signs), [*work, control], copy=False)
        circuit.h(work[bit])


def standard(n: int, a: int, phase_bits: int) -> QuantumCircuit:
    """A counting qubit for each bit of the phase."""
    counting, work = range(phase_bits), range(phase_bits, phase_bits + n.bit_length())
    circuit = QuantumCircuit(work.stop, phase_bits)
    circuit.x(work[0])
    circuit.h(counting)
    for control in counting:
        multiply_if(circuit, control, work, pow(a, 2**control, n), n)
    circuit.compose(qft(phase_bits).inverse(), counting, inplace=True)
    circuit.measure(counting, counting)
    return circuit


def iterative(n: int, a: int, phase_bits: int) -> QuantumCircuit:
    """One control qubit, measured and reused: the semiclassical QFT of Griffiths and Niu."""
    work, control = range(n.bit_length()), n.bit_length()
    circuit = QuantumCircuit(control + 1, phase_bits)
    circuit.x(work[0])
    for bit in range(phase_bits):
        circuit.h(control)
        multiply_if(circuit, control, work, pow(a, 2 ** (phase_bits - 1 - bit), n), n)
        for earlier in range(bit):
            with circuit.if_test((circuit.clbits[earlier], 1)):
                circuit.p(-pi / 2 ** (bit - earlier), control)
        circuit.h(control)
        circuit.measure(control, bit)
        circuit.reset(control)
    return circuit
