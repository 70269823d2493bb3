"""How long a real server takes from Run to the first row, and from Cancel to a stopped engine."""

import time
from collections.abc import Iterator
from contextlib import suppress

import httpx
import psutil

from benchmarks.report import Result
from benchmarks.servers import served, stop, submit, wait_until
from pqlab_core.primitives.suites import find_suite

TRIALS = 10
TARGET_SECONDS = 2
# Each of its operations takes a long time, so a cancel lands in the middle of one.
SLOW = {"algorithms": ["SPHINCS+-SHA2-128s-simple"], "iterations": 10_000}


def run() -> Iterator[Result]:
    with served() as (api, server):
        quick = find_suite("quick").spec.model_dump(mode="json")
        times = {
            "Run to the first row": [first_row(api, quick) for _ in range(TRIALS)],
            "Cancel to a stopped engine": [cancel(api, server, index) for index in range(TRIALS)],
        }
    for what, seconds in times.items():
        figure = f"slowest of {TRIALS} {max(seconds):.2f} s"
        yield Result(what, figure, f"{TARGET_SECONDS} s", max(seconds) <= TARGET_SECONDS)


def first_row(api: httpx.Client, spec: object) -> float:
    started = time.monotonic()
    path = submit(api, spec)
    wait_until(lambda: api.get(f"{path}/measurements").json())
    elapsed = time.monotonic() - started
    stop(api, path)
    return elapsed


def cancel(api: httpx.Client, server: psutil.Process, trial: int) -> float:
    path = submit(api, SLOW)
    wait_until(lambda: has_engine(server))
    time.sleep(1 + trial / TRIALS)  # At every phase of the heartbeat.
    started = time.monotonic()
    stop(api, path)
    wait_until(lambda: not has_engine(server))
    return time.monotonic() - started


def has_engine(server: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return any(each.name() == "pqlab-engine" for each in server.children(recursive=True))
    return True
