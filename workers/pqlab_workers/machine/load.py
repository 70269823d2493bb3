"""How busy the rest of the machine is while one core measures."""

import time

import psutil


class LoadWatch:
    def __init__(self) -> None:
        self._started, self._busy = time.monotonic(), busy_seconds()

    def other_cores_busy(self) -> float:
        cores = (busy_seconds() - self._busy) / (time.monotonic() - self._started)
        return round(max(0.0, cores - 1), 2)


def busy_seconds() -> float:
    """The CPU time of every process since boot."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system
