"""How long a real server takes from Run to the first row, and from Cancel to a stopped engine."""

import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import httpx
import psutil

from benchmarks.report import PQLAB, Result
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


@contextmanager
def served() -> Iterator[tuple[httpx.Client, psutil.Process]]:
    with tempfile.TemporaryDirectory() as data_dir:
        command = [str(PQLAB), "serve", "--port", "0", "--data-dir", data_dir]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout
                url = re.findall(r"http://\S+", process.stdout.readline())[0]
                with httpx.Client(base_url=f"{url}/api", trust_env=False, timeout=30) as api:
                    wait_until(lambda: api.get("/agents").json()[0]["state"] == "online")
                    yield api, psutil.Process(process.pid)
            finally:
                process.terminate()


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


def submit(api: httpx.Client, spec: object) -> str:
    return f"/runs/{api.post('/runs', json={'spec': spec}).raise_for_status().json()['id']}"


def stop(api: httpx.Client, path: str) -> None:
    api.post(f"{path}/cancel")
    wait_until(lambda: api.get(path).json()["status"] not in ("queued", "running"))


def has_engine(server: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return any(each.name() == "pqlab-engine" for each in server.children(recursive=True))
    return True


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the server did not get there in 60 s")
        time.sleep(0.05)
