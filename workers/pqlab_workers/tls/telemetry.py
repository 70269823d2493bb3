"""Energy and heat for each row: both ends together on one machine, and apart on two."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from pqlab_core.resource_use import DeviceUse, MachineRole
from pqlab_core.telemetry.window import Work
from pqlab_core.tls.estimate import describe
from pqlab_workers.engine import EngineError
from pqlab_workers.telemetry.machine_sensors import (
    LocalSensors,
    MachineSensors,
    Pass,
    SensorRequest,
)
from pqlab_workers.telemetry.monitor import Monitor
from pqlab_workers.tls.repetition import Block, Counterpart, Repetition, Totals
from pqlab_workers.tls.replies import ClientTotals, Served
from pqlab_workers.tls.rows import GrowingRow

# A loop aims this far past its window, since it may run faster than the timing pass did.
_MARGIN = 1.3
_MOST_LOOPS = 3
_MOST_LOOPED_HANDSHAKES = 1_000_000
_NOT_YET = "It is measured after the timing, and the job has not got that far."
_SITE = "Measuring energy takes extra connections, which pqlab never sends to a site."


class RunSensors:
    """Contenders take turns too quickly for a power sensor, so each is then run alone."""

    def __init__(self, monitor: Monitor, server: MachineSensors | None, site: bool) -> None:
        self._site = site
        here = LocalSensors(monitor, paired=server is not None)
        self._ends: dict[MachineRole, MachineSensors] = {"client" if site else "both_ends": here}
        ready = [here.answer(SensorRequest(step="ready"))]
        # Two agents on one machine have the same sensors, which see both ends.
        if (
            server
            and (far := server.answer(SensorRequest(step="ready"))).machine != ready[0].machine
        ):
            self._ends = {"client": here, "server": server}
            ready.append(far)
        self._cools = any(each.cools for each in ready)
        self._needed = max(each.energy_seconds or 0 for each in ready)
        self._has_baseline = False
        # What waiting and looping have added, which is no part of the run's time budget.
        self.extra_seconds = 0.0

    @property
    def has_more(self) -> bool:
        """Whether `in_full` would add anything to `so_far`."""
        return bool(self._needed) or len(self._ends) > 1

    def cool_down(self) -> float:
        start = time.monotonic()
        if self._cools:
            self._tell(SensorRequest(step="cool"))
        self.extra_seconds += (waited := time.monotonic() - start)
        return waited

    @contextmanager
    def window(self, label: str, kind: Pass, repetition: int = 0) -> Iterator[None]:
        """The other agent is told first and last, and then which part of that was the work."""
        leads: dict[MachineRole, float] = {}
        for side, end in reversed(self._ends.items()):
            asked = time.monotonic()
            end.answer(SensorRequest(step="begin"))
            leads[side] = (time.monotonic() - asked) / 2 if side == "server" else 0
        start = time.monotonic()
        yield
        ended = SensorRequest(step="end", kind=kind, label=label, repetition=repetition)
        seconds = time.monotonic() - start
        for side, end in self._ends.items():
            end.answer(ended.model_copy(update={"after": leads[side], "seconds": seconds}))

    def so_far(self, growing: GrowingRow, repetitions: Sequence[Totals]) -> list[DeviceUse]:
        """This machine's alone, since asking the other agent for every row would take long."""
        return self._uses(list(self._ends)[:1], growing, repetitions, None, _NOT_YET)

    def in_full(
        self,
        growing: GrowingRow,
        repetitions: Sequence[Totals],
        counterpart: Counterpart,
        alone: Repetition,
    ) -> list[DeviceUse]:
        """`alone` is a repetition of this row's cell, to be given enough blocks for a sensor."""
        looped, why_not = None, _SITE
        if self._needed and not self._site:
            start, before = time.monotonic(), self.extra_seconds
            try:
                looped = self._loop(growing, counterpart, alone)
            except EngineError as error:
                why_not = f"The energy window failed: {error}"[:1000]
            self.extra_seconds = before + time.monotonic() - start
        return self._uses(list(self._ends), growing, repetitions, looped, why_not)

    def _loop(self, growing: GrowingRow, counterpart: Counterpart, alone: Repetition) -> Totals:
        cell, clients = growing.cell, alone.lanes * growing.cell.concurrency
        rate = 1e9 * clients * growing.total("attempted") / growing.total("busy_ns")
        for _ in range(_MOST_LOOPS):
            self.cool_down()
            if not self._has_baseline:
                self._tell(SensorRequest(step="idle"))
                self._has_baseline = True
            wanted = min(_MARGIN * rate * self._needed, _MOST_LOOPED_HANDSHAKES)
            block = Block(cell, 0, math.ceil(wanted / clients) * cell.concurrency)
            totals = counterpart.run(
                replace(
                    alone,
                    blocks=[block] * alone.lanes,
                    budget_seconds=10 * self._needed + 3 * alone.timeout_seconds,
                    window=lambda: self.window(describe(cell), "energy"),
                )
            )
            [client], seconds = totals.load.contenders, totals.load.window_ns / 1e9
            if client.gave_up or not client.completed:
                raise EngineError(str(client.failures[0][0]))
            if seconds >= self._needed:
                break
            rate = client.attempted / seconds
        return totals

    def _uses(
        self,
        sides: list[MachineRole],
        growing: GrowingRow,
        repetitions: Sequence[Totals],
        looped: Totals | None,
        why_not_looped: str,
    ) -> list[DeviceUse]:
        steps = {
            side: SensorRequest(
                step="use",
                side=side,
                repetition=len(repetitions) - 1,
                timed=_timed_work(side, growing, repetitions),
                looped=looped and _looped_work(side, looped, growing.cell.concurrency),
                why_not_looped=why_not_looped,
            )
            for side in sides
        }
        return [use for side, step in steps.items() if (use := self._ends[side].answer(step).use)]

    def _tell(self, step: SensorRequest) -> None:
        for end in self._ends.values():
            end.answer(step)


def _timed_work(side: MachineRole, growing: GrowingRow, repetitions: Sequence[Totals]) -> Work:
    own = _cpu_seconds(side, growing.clients, growing.served)
    everyone = 0.0
    for totals in repetitions:
        clients, served = totals.load.contenders, totals.server.contenders if totals.server else []
        # No contender counts its warm-ups, which cost as much as the other connections.
        with_warm_ups = totals.load.connections / max(1, sum(each.attempted for each in clients))
        everyone += with_warm_ups * _cpu_seconds(side, clients, served)
    return Work(
        operations=growing.completed,
        cpu_seconds=own,
        overhead_cpu_seconds=sum(_emulator_seconds(side, each) for each in repetitions),
        neighbours_cpu_seconds=max(0.0, everyone - own),
    )


def _looped_work(side: MachineRole, totals: Totals, concurrency: int) -> Work:
    [client] = totals.load.contenders
    # Lanes start in turn and end unevenly, and an empty lane is no part of any connection.
    in_use = client.busy_ns / concurrency / totals.load.window_ns
    return Work(
        operations=client.completed,
        cpu_seconds=_cpu_seconds(side, [client], totals.server.contenders if totals.server else []),
        overhead_cpu_seconds=_emulator_seconds(side, totals),
        lanes=in_use if totals.lanes > 1 else 1,
    )


def _cpu_seconds(
    side: MachineRole, clients: Sequence[ClientTotals], served: Sequence[Served]
) -> float:
    client = 0 if side == "server" else sum(each.cpu_ns for each in clients)
    server = 0 if side == "client" else sum(each.cpu_ns for each in served)
    return (client + server) / 1e9


def _emulator_seconds(side: MachineRole, totals: Totals) -> float:
    ends = (None if side == "server" else totals.near, None if side == "client" else totals.far)
    return sum(end.link.cpu_ns for end in ends if end and end.link) / 1e9
