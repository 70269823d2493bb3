"""What an agent costs its machine while it waits: an enrolled one, and a server's own."""

import time
from collections.abc import Iterator
from contextlib import ExitStack

import httpx
import psutil

from benchmarks.report import Result
from benchmarks.servers import (
    has_agent_online,
    scratch_folder,
    served,
    submit,
    team_server,
    wait_until,
)
from pqlab_core.primitives.suites import find_suite

IDLE_SECONDS = 60
SETTLE_SECONDS = 5
TARGET_CPU_PERCENT, TARGET_MB = 1, 120
HANDSHAKES = {"workload": "tls", "kex": ["X25519MLKEM768"], "sig": ["ML-DSA-65"]}


def run() -> Iterator[Result]:
    with ExitStack() as stack:
        team = stack.enter_context(team_server(stack.enter_context(scratch_folder())))
        team_api, team_up = team.admin, team.process.parent()
        assert team_up
        wait_until(lambda: has_agent_online(team_api))
        own_api, own = stack.enter_context(served())
        agents = {
            "enrolled, with Redis": child(team_up, "agent run"),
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
