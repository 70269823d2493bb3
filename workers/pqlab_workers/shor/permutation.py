"""Modular multiplication as a permutation, and any permutation as a few layers of bit flips.

A dense unitary on w qubits costs the simulator 4^w steps, and these 2w - 1 layers cost 2^w each.
They are a Beneš network, routed by the looping algorithm.
"""

from typing import NamedTuple


class Flip(NamedTuple):
    """Flips `bit` of each state marked in `where`. The marks do not depend on that bit."""

    bit: int
    where: list[bool]


def multiplication(factor: int, n: int) -> list[int]:
    """Where each state of the work register goes. States from `n` up stay put."""
    return [state * factor % n if state < n else state for state in range(1 << n.bit_length())]


def as_flips(permutation: list[int]) -> list[Flip]:
    """In the order to apply them."""
    width = len(permutation).bit_length() - 1
    before, after = [], []
    for bit in range(width - 1):
        first, permutation, last = _peel(permutation, bit)
        before.append(first)
        after.append(last)
    middle = Flip(width - 1, [image != state for state, image in enumerate(permutation)])
    return [flip for flip in (*before, middle, *reversed(after)) if any(flip.where)]


def _peel(permutation: list[int], bit: int) -> tuple[Flip, list[int], Flip]:
    """Two flips of `bit`, and between them a permutation that leaves that bit alone."""
    mask, states = 1 << bit, range(len(permutation))
    inverse = sorted(states, key=permutation.__getitem__)
    # The value of the bit while each state crosses the middle. States that differ only in this
    # bit, on the way in or on the way out, must cross on different sides.
    side: dict[int, int] = {}
    for state in states:
        while state not in side:
            side[state], side[state ^ mask] = 0, mask
            state = inverse[permutation[state ^ mask] ^ mask]
    middle = list(states)
    for state in states:
        middle[state & ~mask | side[state]] = permutation[state] & ~mask | side[state]
    first = Flip(bit, [side[state] != state & mask for state in states])
    last = Flip(bit, [side[inverse[image]] != image & mask for image in states])
    return first, middle, last
