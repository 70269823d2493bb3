"""How busy the rest of the machine is while one core measures."""

import time

import psutil


class LoadWatch:
    def __init__(self) -> None:
        self._started, self._busy = time.monotonic(), _busy_seconds()

    def other_cores_busy(self) -> float:
        cores = (_busy_seconds() - self._busy) / (time.monotonic() - self._started)
        return round(max(0.0, cores - 1), 2)


def _busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system
