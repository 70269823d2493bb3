"""How long `pqlab --help` takes, beside a Python that does nothing."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from statistics import median

from benchmarks.report import PQLAB, Result

TRIALS = 20
TARGET_MS = 300


def run() -> Iterator[Result]:
    commands = ([str(PQLAB), "--help"], [sys.executable, "-c", ""])
    trials = [[_milliseconds(command) for command in commands] for _ in range(TRIALS)]
    ours, bare = (median(column) for column in zip(*trials, strict=True))
    figure = f"{ours:.0f} ms, {ours / bare:.1f} times a bare Python's, median of {TRIALS}"
    yield Result("pqlab --help", figure, f"under {TARGET_MS} ms", ours < TARGET_MS)


def _milliseconds(command: Sequence[str]) -> float:
    started = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    return 1000 * (time.monotonic() - started)
