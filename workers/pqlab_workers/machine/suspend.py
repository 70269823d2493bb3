"""Notices that the machine has slept, which the monotonic clock hides."""

import sys
import time

_TOLERANCE_SECONDS = 0.5


def seconds_asleep_since_boot() -> float:
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME) - time.clock_gettime(time.CLOCK_MONOTONIC)
    # On macOS the raw monotonic clock is the one that runs on through sleep.
    return time.clock_gettime(time.CLOCK_MONOTONIC_RAW) - time.clock_gettime(time.CLOCK_UPTIME_RAW)


class SuspendWatch:
    def __init__(self) -> None:
        self._before = seconds_asleep_since_boot()

    def reason_to_fail(self) -> str | None:
        slept = seconds_asleep_since_boot() - self._before
        if slept < _TOLERANCE_SECONDS:
            return None
        return f"the machine slept for {slept:.0f} s while this row was measured; keep it awake"
