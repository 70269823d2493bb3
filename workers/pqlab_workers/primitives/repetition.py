"""One repetition: fresh processes, in which the contenders alternate in short blocks."""

import random
import statistics
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from pqlab_core.catalog import Operation
from pqlab_core.primitives.row import MESSAGE_BYTES, retries_at_random
from pqlab_workers.context import JobContext
from pqlab_workers.engine import Engine, EngineError, Runtime
from pqlab_workers.libraries.probe import Offer
from pqlab_workers.machine.cores import on_one_core
from pqlab_workers.primitives.blocks import Block, Costs, adaptive_quotas, blocks_for, joined
from pqlab_workers.sampling import schedule
from pqlab_workers.sampling.loop import VoidRepetitionError

_QUICK_CALIBRATION_NS = 20e6
# A search for primes or for a systematic matrix can take minutes on a small board.
_SLOW_FAMILIES = ("RSA", "Classic McEliece")
_SLOW_PATIENCE = 5


@dataclass
class Timings:
    """One row's part of one repetition."""

    cycle_counter: str | None
    ns: list[int] = field(default_factory=list)
    cycles: list[int] = field(default_factory=list)
    wall_ns: int = 0
    cpu_ns: int = 0
    signature_bytes: int = 0

    def add(self, phase: dict[str, Any]) -> None:
        self.ns += phase["ns"]
        self.cycles += phase["cycles"] or []
        self.wall_ns += phase["wall_ns"]
        self.cpu_ns += phase["cpu_ns"]


class Repetitions:
    """Runs one repetition after another, and remembers roughly what each operation costs."""

    def __init__(self, context: JobContext, rng: random.Random) -> None:
        self._context, self._rng = context, rng
        self.costs: dict[Offer, Costs] = {}
        self._engines: dict[Runtime, Engine] = {}

    def run(
        self,
        offers: Sequence[Offer],
        samples: int | None,
        on_progress: Callable[[float], None],
        steady_share: float = 1,
    ) -> dict[Offer, dict[Operation, Timings]]:
        """`samples` is for each row; None gives each what its time budget allows."""
        hang_seconds, cancel = self._context.settings.hang_seconds, self._context.cancel
        with on_one_core(), ExitStack() as processes:
            self._engines = {
                runtime: processes.enter_context(Engine(runtime, hang_seconds, cancel))
                for runtime in {offer.runtime for offer in offers}
            }
            outcome = {offer: self._open(offer) for offer in offers}
            blocks = {offer: self._blocks(offer, samples, steady_share) for offer in offers}
            rounds = joined(schedule.rounds(blocks, self._rng), self.costs)
            for index, turns in enumerate(rounds):
                on_progress(index / len(rounds))
                for _, group in groupby(turns, key=lambda turn: turn[0].runtime):
                    batch = list(group)
                    for (offer, _block), result in zip(batch, self._run(batch), strict=True):
                        _collect(outcome[offer], result)
        if changed := next((offer for offer in offers if offer.source.has_changed()), None):
            raise VoidRepetitionError([changed], "its library file was replaced during the job")
        return outcome

    def _open(self, offer: Offer) -> dict[Operation, Timings]:
        try:
            reply = self._engines[offer.runtime].request(
                "open", contender=offer.key, parts=offer.parts
            )
        except EngineError as error:
            raise VoidRepetitionError([offer], str(error)) from None
        return {name: Timings(reply["cycle_counter"]) for name in offer.algorithm.operations}

    def _blocks(self, offer: Offer, samples: int | None, steady_share: float) -> list[Block]:
        if offer not in self.costs:
            costs = self._trial(offer, count=1)
            # The first calls were cold, which matters less the longer they took.
            if (total := sum(costs.values())) < _QUICK_CALIBRATION_NS:
                costs = self._trial(offer, count=3 if total < _QUICK_CALIBRATION_NS / 10 else 1)
            self.costs[offer] = costs
        costs = self.costs[offer]
        if samples:
            return blocks_for(dict.fromkeys(costs, samples), costs)
        varying = [name for name in costs if retries_at_random(offer.algorithm.family, name)]
        return blocks_for(adaptive_quotas(costs, varying, steady_share), costs)

    def _trial(self, offer: Offer, count: int) -> Costs:
        """Sizes the blocks. Its times are not reported."""
        block = {name: {"warmup": 0, "count": count} for name in offer.algorithm.operations}
        [result] = self._run([(offer, block)])
        return {name: max(1.0, statistics.median(result[name]["ns"])) for name in block}

    def _run(self, batch: list[tuple[Offer, Block]]) -> list[dict[str, Any]]:
        blocks = [
            {"contender": offer.key, "message_bytes": MESSAGE_BYTES, **dict(block.items())}
            for offer, block in batch
        ]
        patience = patience_for([offer for offer, _ in batch])
        engine = self._engines[batch[0][0].runtime]
        try:
            return list(engine.request("run", patience, blocks=blocks))
        except EngineError as error:
            raise VoidRepetitionError([batch[error.block or 0][0]], str(error)) from None


def has_slow_keys(offer: Offer) -> bool:
    return offer.algorithm.family in _SLOW_FAMILIES


def patience_for(offers: Sequence[Offer]) -> float:
    return _SLOW_PATIENCE if any(map(has_slow_keys, offers)) else 1


def _collect(rows: dict[Operation, Timings], result: dict[str, Any]) -> None:
    for name, timings in rows.items():
        timings.add(result[name])
    if "sign" in rows:
        rows["sign"].signature_bytes += result["signature_bytes"]
