"""What an agent costs its machine while it waits: an enrolled one, and a server's own."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psutil

from benchmarks.report import PQLAB, Result
from benchmarks.responsiveness import served, submit, wait_until
from pqlab_core.primitives.suites import find_suite
from pqlab_workers.https import server_client
from tools.test_programs import servers

IDLE_SECONDS = 60
SETTLE_SECONDS = 5
TARGET_CPU_PERCENT, TARGET_MB = 1, 120
HANDSHAKES = {"workload": "tls", "kex": ["X25519MLKEM768"], "sig": ["ML-DSA-65"]}


def run() -> Iterator[Result]:
    with ExitStack() as stack:
        team_api, team = stack.enter_context(team_stack())
        own_api, own = stack.enter_context(served())
        agents = {
            "enrolled, with Redis": child(team, "agent run"),
            "embedded": child(own, "pqlab_workers.agent"),
        }
        yield from idle(agents, "before any job")
        for api in (team_api, own_api):
            run_to_its_end(api, find_suite("standard").spec.model_dump(mode="json"))
            run_to_its_end(api, HANDSHAKES)
        yield from idle(agents, "after the standard suite and a TLS run")


def idle(agents: dict[str, psutil.Process], when: str) -> Iterator[Result]:
    time.sleep(SETTLE_SECONDS)
    started = time.monotonic()
    before = {name: cpu_seconds(agent) for name, agent in agents.items()}
    peak_bytes = dict.fromkeys(agents, 0)
    while time.monotonic() - started < IDLE_SECONDS:
        time.sleep(1)
        for name, agent in agents.items():
            resident = sum(each.memory_info().rss for each in family(agent))
            peak_bytes[name] = max(peak_bytes[name], resident)
    for name, agent in agents.items():
        percent = 100 * (cpu_seconds(agent) - before[name]) / (time.monotonic() - started)
        megabytes = peak_bytes[name] / 1e6
        yield Result(
            f"Idle agent, {name}, {when}",
            f"{percent:.2f}% of one core, {megabytes:.0f} MB",
            f"under {TARGET_CPU_PERCENT}% and {TARGET_MB} MB",
            percent < TARGET_CPU_PERCENT and megabytes < TARGET_MB,
        )


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def cpu_seconds(process: psutil.Process) -> float:
    """User and system time, with that of children which have ended."""
    return sum(sum(each.cpu_times()[:4]) for each in family(process))


def child(parent: psutil.Process, words: str) -> psutil.Process:
    return next(each for each in parent.children() if words in " ".join(each.cmdline()))


def run_to_its_end(api: httpx.Client, spec: object) -> None:
    path = submit(api, spec)
    while (status := api.get(path).json()["status"]) in ("queued", "running"):
        time.sleep(1)
    job = api.get(path).json()["jobs"][0]
    # Woken otherwise, the agent was not listening to its broker, and that costs less.
    if (status, job["woken_by"]) != ("finished", "celery"):
        raise RuntimeError(f"the job is {status}, woken by {job['woken_by']}: {job['error']}")


@contextmanager
def team_stack() -> Iterator[tuple[httpx.Client, psutil.Process]]:
    """PostgreSQL, Redis over TLS, the API and `pqlab agent run`, with an admin signed in."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o711)  # As root, PostgreSQL runs as another user.
        command = [str(PQLAB), "team", "up", "--dir", folder, "--host", "127.0.0.1"]
        with subprocess.Popen(
            [*command, "--port", "0", "--redis-port", "0"],
            env=os.environ | servers(),
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                with first_admin(process, Path(folder, "invitation/ca.pem")) as api:
                    wait_until(lambda: "online" in (a["state"] for a in api.get("/agents").json()))
                    yield api, psutil.Process(process.pid)
            finally:
                process.terminate()


@contextmanager
def first_admin(process: "subprocess.Popen[str]", ca_file: Path) -> Iterator[httpx.Client]:
    assert process.stdout
    printed = ""
    while not (token := re.search(r"pqlab_setup_\S+", printed)):
        if not (line := process.stdout.readline()):
            raise RuntimeError(f"the team stack did not start: {printed}")
        printed += line
    url = re.findall(r"is at (\S+)", printed)[0]
    with server_client(f"{url}/api", None, ca_file.read_text()) as api:
        admin = {"token": token[0], "name": "admin", "password": os.urandom(12).hex()}
        identity = api.post("/auth/setup", json=admin).raise_for_status().json()
        api.headers["X-CSRF-Token"] = identity["csrf_token"]
        yield api
