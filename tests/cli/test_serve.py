"""The embedded stack as real processes: API, Celery, agent and engine."""

import os
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.support.processes import descendants, is_gone, pqlab, wait_for
from tests.support.server import Server

# Its repetitions take about a third of a second each.
SAMPLES = 200
SLOW = {"algorithms": ["HQC-128"], "iterations": SAMPLES}


def test_a_run_goes_through_celery_to_a_paired_comparison(server):
    run = server.submit(algorithms=["ML-KEM-768", "X25519"], iterations=200)
    [job] = server.ended(run)["jobs"]
    assert (job["status"], job["woken_by"], job["rows"]["ok"]) == ("finished", "celery", 6)
    comparison = server.get("/compare")
    assert comparison["headline"].startswith("ML-KEM-768 (liboqs)")
    lead = next(each for each in comparison["entries"] if each["algorithm"] == "ML-KEM-768")
    assert lead["figures"][0]["versus_baseline"]["basis"] == "paired"
    detail = server.get(f"/measurements/{lead['figures'][0]['measurement_id']}")
    assert sum(detail["histogram"]["counts"]) == 200
    document = server.get(f"/jobs/{job['id']}/document")
    assert (document["format"], len(document["measurements"][0]["samples"])) == (1, 10)


def test_cancel_ends_the_engine_and_keeps_the_rows_so_far(server):
    run = server.submit(**SLOW)
    assert server.first_rows(run)[0]["provisional"]
    server.api.post(f"/runs/{run}/cancel")
    assert server.ended(run)["status"] == "cancelled"
    assert descendants(server.process.pid, "pqlab-engine") == []
    assert 0 < server.first_rows(run)[0]["row"]["n"] < SAMPLES


def test_a_lost_message_costs_no_job(server):
    first = server.submit(**SLOW)
    server.first_rows(first)
    second = server.submit(algorithms=["X25519"], iterations=10)
    with closing(sqlite3.connect(server.data_dir / "broker.db")) as broker, broker:
        assert broker.execute("DELETE FROM kombu_message WHERE visible").rowcount == 1
    server.api.post(f"/runs/{first}/cancel")
    [job] = server.ended(second)["jobs"]
    assert (job["status"], job["woken_by"]) == ("finished", "heartbeat")


def test_a_killed_agent_is_restarted_and_its_job_done_again(server):
    run = server.submit(**SLOW)
    server.first_rows(run)
    descendants(server.process.pid, "pqlab_workers.agent")[0].kill()
    assert server.ended(run)["jobs"][0]["attempt"] == 2
    server.assert_stored_once(run, SAMPLES)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_stopping_leaves_no_process_and_the_job_resumes_on_restart(tmp_path, number):
    with Server(tmp_path / "data") as server:
        run = server.submit(**SLOW)
        server.first_rows(run)
        wait_for(lambda: descendants(server.process.pid, "pqlab-engine"))
        children = descendants(server.process.pid)
        os.killpg(server.process.pid, number)
        server.process.wait(20)
        if number == signal.SIGINT:
            assert server.process.returncode == 0
            assert all(map(is_gone, children))
        wait_for(lambda: all(map(is_gone, children)), seconds=15)
    with Server(tmp_path / "data") as server:
        assert server.ended(run)["status"] == "finished"
        server.assert_stored_once(run, SAMPLES)


def test_what_cannot_be_served_is_refused_in_one_line(server, tmp_path):
    port = server.url.rpartition(":")[2]
    for arguments, message in (
        (("--host", "pqlab.lan", "--port", 0, "--data-dir", tmp_path / "b"), "not an IP address"),
        (("--port", port, "--data-dir", tmp_path / "b"), "try another --port"),
        (("--port", 0, "--data-dir", server.data_dir), "another `pqlab serve` is using"),
    ):
        done = pqlab("serve", *arguments, timeout=60)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert message in done.stderr
