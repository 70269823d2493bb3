"""Keeps a repetition on one fast core."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pqlab_workers.machine.sysfs import CPUS, read_text


@contextmanager
def on_one_core() -> Iterator[None]:
    """Pins this thread, and so the processes that it starts. They take turns on the core."""
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, fastest_first(allowed)[:1])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def fastest_first(cores: set[int]) -> list[int]:
    # Among equals the last, since the first tends to serve the interrupts.
    return sorted(cores, key=lambda core: (_speed(core), core), reverse=True)


def _speed(core: int) -> tuple[int, ...]:
    """Tells performance cores from efficiency cores."""
    facts = ("cpu_capacity", "cpufreq/cpuinfo_max_freq")
    values = (read_text(f"{CPUS}/cpu{core}/{fact}") or "" for fact in facts)
    return tuple(int(value) if value.isdigit() else 0 for value in values)
