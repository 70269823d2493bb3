"""How a repetition is cut into blocks, and how contenders take turns."""

import math
import random
from collections.abc import Mapping, Sequence
from typing import TypeVar

from pqlab_core.catalog import Operation

BLOCK_OPERATIONS = 20
BLOCK_NS = 20e6
# Without fixed iterations, a row gets about this much of each repetition.
ROW_BUDGET_NS = 40e6
MOST_SAMPLES_PER_REPETITION = 400

Costs = Mapping[Operation, float]
Block = dict[Operation, dict[str, int]]
T = TypeVar("T")

# The operations that each result must pass through to be proved right.
_CHECKED_BY: dict[Operation, tuple[Operation, ...]] = {
    "keygen": ("encaps", "decaps", "sign", "verify"),
    "encaps": ("decaps",),
    "sign": ("verify",),
}


def share(total: int, parts: int, index: int) -> int:
    """`total` split as evenly as it can be, larger parts first."""
    return total // parts + (index < total % parts)


def adaptive_quotas(costs: Costs) -> dict[Operation, int]:
    """Each operation is charged for its checks, so no phase outnumbers the one that checks it."""
    quotas = {}
    for operation, cost in costs.items():
        checks = sum(costs.get(name, 0) for name in _CHECKED_BY.get(operation, ()))
        affordable = int(ROW_BUDGET_NS / (cost + checks))
        quotas[operation] = min(max(affordable, 1), MOST_SAMPLES_PER_REPETITION)
    return quotas


def blocks_for(quotas: Mapping[Operation, int], costs: Costs) -> list[Block]:
    largest = max(quotas.values())
    total_ns = sum(quotas[name] * costs[name] for name in quotas)
    count = min(largest, math.ceil(max(largest / BLOCK_OPERATIONS, total_ns / BLOCK_NS)))
    return [
        {
            name: {"warmup": _warmup(costs[name], index == 0), "count": share(quota, count, index)}
            for name, quota in quotas.items()
        }
        for index in range(count)
    ]


def rounds(blocks: Mapping[T, Sequence[Block]], rng: random.Random) -> list[list[tuple[T, Block]]]:
    """Every contender's blocks spread over the whole repetition, in a new order each round."""
    count = max(len(own) for own in blocks.values())
    turns: list[list[tuple[T, Block]]] = [[] for _ in range(count)]
    # Shared, so that contenders with equally few blocks meet in the same rounds.
    offset = rng.random()
    for contender, own in blocks.items():
        for index, block in enumerate(own):
            turns[int((index + offset) * count / len(own))].append((contender, block))
    for turn in turns:
        rng.shuffle(turn)
    return turns


def _warmup(cost_ns: float, first_block: bool) -> int:
    """Another contender has just emptied the caches, which only a short operation feels."""
    if cost_ns < 1e6:
        return BLOCK_OPERATIONS if first_block else 2
    return int(cost_ns < (20e6 if first_block else 5e6))
