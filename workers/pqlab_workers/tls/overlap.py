"""Starts a repetition while the one before it waits for its slowest connections.

Under loss, a few connections wait seconds for retransmissions after all the other lanes are idle.
Each still ends in its own repetition's process, and counts there.
"""

from collections.abc import Callable
from dataclasses import dataclass

from pqlab_workers.engine import EngineError
from pqlab_workers.tls.repetition import Counterpart, Ending, Overlapping, Repetition, Totals


@dataclass(frozen=True)
class _Failed:
    """Keeps an error until its repetition's turn, so that the one before it still counts."""

    error: EngineError

    def finish(self) -> Totals:
        raise self.error

    def abandon(self) -> None:
        """Its processes have already ended."""


class Overlap:
    def __init__(self, counterpart: Counterpart) -> None:
        self._counterpart = counterpart
        self._early: tuple[Repetition, Ending] | None = None

    @property
    def started_early(self) -> Repetition | None:
        return self._early[0] if self._early else None

    def run(self, repetition: Repetition, following: Callable[[], Repetition | None]) -> Totals:
        """`repetition` is the one that started early, if any did."""
        counterpart, cell = self._counterpart, repetition.cells[0]
        has_stragglers = cell.link.loss_percent and cell.network == "local" and repetition.lanes > 1
        if not (isinstance(counterpart, Overlapping) and (has_stragglers or self._early)):
            return counterpart.run(repetition)
        ending = self._early[1] if self._early else counterpart.start(repetition)
        self._early = None
        try:
            if has_stragglers and not isinstance(ending, _Failed) and (early := following()):
                try:
                    self._early = early, counterpart.start(early)
                except EngineError as error:
                    self._early = early, _Failed(error)
            return ending.finish()
        finally:
            ending.abandon()

    def abandon(self) -> None:
        """Discards the repetition that started early, before anything is known of its times."""
        if self._early:
            self._early[1].abandon()
        self._early = None
