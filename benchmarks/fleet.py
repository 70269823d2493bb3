"""A team's server under a fleet that is always measuring, with many dashboards open."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import psutil
from sqlalchemy import select
from sqlalchemy.orm import Session

from benchmarks.archive_runs import measured
from benchmarks.fleet_agent import Recording, SimulatedAgent
from benchmarks.fleet_dashboards import open_page
from benchmarks.fleet_runs import Runs
from benchmarks.fleet_traffic import Traffic
from benchmarks.report import Result
from benchmarks.servers import Server, scratch_folder, sign_in, team_server
from pqlab_backend.jobs.models import Job
from pqlab_backend.kit.db import connect, open_session
from pqlab_backend.measurements.models import Measurement, SampleBlock
from pqlab_backend.measurements.packing import unpack
from pqlab_backend.settings import Settings, database_url
from pqlab_core.protocol import Hello
from pqlab_workers.capabilities import capabilities
from pqlab_workers.libraries.probe import survey
from pqlab_workers.runners import RUNNERS
from pqlab_workers.settings import load_settings

AGENTS = 100
DASHBOARDS = 50
SECONDS = 120
TARGET_MB = 400
_WINDING_UP_SECONDS = 90


def run() -> Iterator[Result]:
    recording = record()
    with scratch_folder() as folder, team_server(folder) as server:
        yield from under_load(server, recording, SECONDS)


def record() -> Recording:
    document, settings = measured("primitives --suite standard"), load_settings()
    offered = {"implementations": survey(settings), "capabilities": capabilities(settings)}
    hello = Hello.model_validate({"host": document.host, "workloads": list(RUNNERS), **offered})
    return Recording.of(document, hello)


def under_load(server: Server, recording: Recording, seconds: float) -> Iterator[Result]:
    traffic = Traffic()
    with ExitStack() as stack:
        agents = [SimulatedAgent(f"lab-{n}", server, recording, traffic) for n in range(AGENTS)]
        browsers = [stack.enter_context(server.client()) for _ in range(DASHBOARDS)]
        for browser in browsers:
            sign_in(browser, name="admin")
        for agent in agents:
            stack.callback(agent.client.close)
        stack.callback(traffic.end)
        runs = Runs(server, recording, agents, traffic)
        for agent in agents:
            traffic.start(agent.beat)
            traffic.start(agent.work)
        for number, browser in enumerate(browsers):
            open_page(number, browser, traffic, runs.in_progress)
        cpu, began, peak, busy = _cpu_seconds(server.process), time.monotonic(), 0, []
        while time.monotonic() < began + seconds:
            busy.append(sum(agent.measuring for agent in agents))
            peak = max(peak, _peak_bytes(server.process))
            time.sleep(0.2)
        cores = (_cpu_seconds(server.process) - cpu) / (time.monotonic() - began)
        traffic.closing.set()
        deadline = time.monotonic() + _WINDING_UP_SECONDS
        while not runs.all_done and time.monotonic() < deadline:
            time.sleep(0.2)
    what = f"{AGENTS} agents and {DASHBOARDS} dashboards for {seconds:.0f} s"
    yield _errors(what, traffic)
    yield _rows(what, server, recording, agents)
    silence, limit = max(each.longest_silence for each in agents), Settings.lease_seconds
    target = f"{limit:.0f} s, when its lease would lapse"
    yield Result(f"{what}, an agent unheard", f"at most {silence:.1f} s", target, silence < limit)
    megabytes = max(peak, _peak_bytes(server.process)) / 1e6
    figure = f"peak {megabytes:.0f} MB; {cores:.2f} cores, {np.mean(busy):.0f} agents measuring"
    yield Result(f"{what}, the API", figure, f"{TARGET_MB} MB", megabytes < TARGET_MB)


def _errors(what: str, traffic: Traffic) -> Result:
    everything = [each for times in traffic.seconds.values() for each in times]
    p95 = {"all": everything} | {
        "heartbeats": traffic.seconds["heartbeat"],
        "uploads": traffic.seconds["measurements"],
    }
    waits = ", ".join(
        f"{name} {np.percentile(times or [0], 95):.2f} s" for name, times in p95.items()
    )
    faults = "".join(f"; {count} of {fault}" for fault, count in traffic.faults.most_common(5))
    figure = f"{traffic.faults.total()} in {len(everything):,} requests; p95 of {waits}{faults}"
    return Result(f"{what}, errors", figure, "none", not traffic.faults)


def _rows(what: str, server: Server, recording: Recording, agents: list[SimulatedAgent]) -> Result:
    sent = {job: agent.sent.get(job, 0) for agent in agents for job in agent.assigned}
    engine = connect(database_url(server.database_url))
    with open_session(engine) as session:
        jobs = session.scalars(select(Job)).all()
        wrong = sum(not _is_whole(session, job, recording, sent.get(job.id, 0)) for job in jobs)
    engine.dispose()
    wrong += len(sent.keys() - {job.id for job in jobs})
    updates = [
        u for done in sent.values() for each in recording.uploads[:done] for u in each.updates
    ]
    samples = sum(len(each.samples.ns) for each in updates if each.samples)
    rows = len(sent) * len(recording.document.measurements)
    figure = f"{wrong} of {len(sent)} jobs differ; {rows:,} rows and {samples:,} samples sent"
    return Result(f"{what}, what was stored", figure, "none lost or doubled", not wrong)


def _is_whole(session: Session, job: Job, recording: Recording, done: int) -> bool:
    """It finished at its first attempt, with every row and sample as sent, and each only once."""
    if (job.status, job.attempt) != ("finished", 1) or not done:
        return False
    of_job = Measurement.job_id == job.id
    rows = session.scalars(select(Measurement).where(of_job).order_by(Measurement.id)).all()
    last = recording.uploads[done - 1].updates
    if [(row.accepted, row.row) for row in rows] != [
        (True, each.row.model_dump(mode="json")) for each in last
    ]:
        return False
    blocks = select(SampleBlock.measurement_id, SampleBlock.ns).join(Measurement).where(of_job)
    stored = defaultdict(list)
    for key, packed in session.execute(blocks.order_by(SampleBlock.repetition)):
        stored[key].append(unpack(packed))
    return [stored[row.id] for row in rows] == [
        [block.ns for block in (whole.samples or [])[:done]]
        for whole in recording.document.measurements
    ]


def _cpu_seconds(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:2]))


def _peak_bytes(process: psutil.Process) -> int:
    """Linux keeps the true peak. Elsewhere, the caller's samples stand for it."""
    with suppress(OSError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    return int(process.memory_info().rss)
