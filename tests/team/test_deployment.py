"""The ways of starting a team's server and its agents."""

import json
import os
import plistlib
import shutil
import signal
import subprocess

import pytest

from pqlab_workers.settings import AgentEnvironment
from tests.support.operator import first_admin, started
from tests.support.postgres import folder_open_to_postgres
from tests.support.processes import PQLAB, descendants, is_gone, pqlab, wait_for
from tests.support.server import Server
from tests.support.stack import COMPOSE_FILE, compose_commands

QUICK = {"algorithms": ["X25519"], "iterations": 10}


def test_the_compose_file_is_valid_confined_and_what_the_other_tests_run():
    if not (compose := os.environ.get("PQLAB_TEST_COMPOSE") or shutil.which("docker-compose")):
        pytest.skip("no docker-compose: install micromamba, or set PQLAB_TEST_COMPOSE")
    command = [compose, "-f", COMPOSE_FILE, "config", "--format", "json"]
    services = json.loads(subprocess.check_output(command))["services"]
    assert {name: each.get("command") for name, each in services.items()} == {
        "postgres": None,
        **compose_commands(),
    }
    assert {name for name, each in services.items() if "ports" in each} == {"api", "redis"}
    assert {name for name, each in services.items() if "healthcheck" not in each} == {"prepare"}
    assert {each["user"] for each in services.values()} == {"999:999"}
    assert "database" not in services["agent"]["networks"]
    mounts = {each["target"]: each["source"] for each in services["agent"]["volumes"]}
    lock = str(AgentEnvironment.model_fields["lock_file"].default)
    assert set(mounts.values()) == {"agent", "invitation", lock}
    assert mounts[lock] == lock

    scaled = {"PQLAB_REPLICAS": "2", "PQLAB_PORT": "8443-8444", "PQLAB_WORKERS": "3"}
    api = json.loads(subprocess.check_output(command, env=os.environ | scaled))["services"]["api"]
    assert (api["deploy"]["replicas"], api["ports"][0]["published"]) == (2, "8443-8444")
    assert api["command"][api["command"].index("--workers") + 1] == "3"


def test_team_up_takes_over_an_embedded_archive_and_ctrl_c_leaves_no_process(tmp_path):
    with Server(tmp_path / "embedded") as embedded:
        old = embedded.ended(embedded.submit(**QUICK))["id"]
    with folder_open_to_postgres() as folder:
        where = ["--dir", folder, "--host", "127.0.0.1", "--port", "0", "--redis-port", "0"]
        with started(PQLAB, "team", "up", *where, "--move-from", embedded.data_dir) as process:
            team = first_admin(process)
            team.assert_stored_once(old, QUICK["iterations"])
            wait_for(lambda: team.agent("server").get("state") == "online")
            assert team.ended(team.submit("server", **QUICK))["status"] == "finished"
            children = descendants(process.pid)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        assert all(map(is_gone, children))


@pytest.mark.timeout(600)
def test_the_pages_commands_install_enrol_and_upgrade_an_agent(tmp_path):
    home = tmp_path / "agent home"
    bare = {**os.environ, "PQLAB_AGENT_HOME": str(home), "PIP_COMPILE": "0"}
    serve = ["serve", "--port", "0", "--data-dir", tmp_path / "data", "--https", "--accounts"]
    with started(PQLAB, *serve) as process:
        server = first_admin(process)
        install = server.invite("pi")["steps"][0]["commands"]
        shell = {"cwd": tmp_path, "env": bare, "capture_output": True, "text": True}
        done = subprocess.run(["sh", "-c", install], **shell)
        assert done.returncode == 0, done.stderr
        assert ".whl" in done.stdout
        assert "has been used" in subprocess.run(["sh", "-c", install], **shell).stderr

        waiting = server.submit("pi", "local", **QUICK)
        assert server.job(waiting)["waiting_reason"] == "pi is offline"
        installed = home / "current/bin/pqlab"
        assert pqlab("agent", "upgrade", program=installed, env=bare).returncode == 0
        with started(installed, "agent", "run", env=bare, cwd=tmp_path):
            assert server.ended(waiting)["status"] == "finished"
        assert server.agent("pi")["host"]["logical_cores"] == os.cpu_count()

    for kind in ("systemd", "launchd"):
        assert "sudo" in pqlab("agent", "unit", "--kind", kind, "--home", home).stdout
    command = [str(installed), "agent", "run", "--home", str(home)]
    launchd = plistlib.loads((home / "pqlab.agent.plist").read_bytes())
    assert launchd["ProgramArguments"][-7:] == [*command, "--when-revoked", "stop"]
    quoted = " ".join(f'"{word}"' for word in command)
    assert f"ExecStart={quoted}\n" in (home / "pqlab-agent.service").read_text()


def test_doctor_lists_what_works_and_a_remedy_for_the_rest():
    done = pqlab("doctor", "--format", "json")
    found = {each["name"]: each for each in json.loads(done.stdout)["capabilities"]}
    assert (done.returncode, found["library-liboqs"]["available"]) == (0, True)
    assert [name for name, each in found.items() if not (each["available"] or each["remedy"])] == []
