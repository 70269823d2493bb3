import json
import subprocess
import sys

import pytest

from tests.support.stack import COMPOSE_FILE


def test_crossed_pairs_of_real_agents_in_two_namespaces_both_finish(tmp_path):
    trial = "unshare -Urn ip link add type veth && test -w /dev/net/tun"
    if subprocess.run(trial, shell=True, capture_output=True).returncode:
        pytest.skip("this needs user namespaces, veth, iproute2 and /dev/net/tun")
    command = ["unshare", "-Urn", sys.executable, "-m", "tests.team.two_machines", tmp_path]
    plain, emulated = json.loads(subprocess.check_output(command, cwd=COMPOSE_FILE.parent))
    for each, client in ((plain, "local"), (emulated, "west")):
        jobs, [measurement] = each["run"]["jobs"], each["rows"]
        row = measurement["row"]
        assert [(job["status"], job["attempt"]) for job in jobs] == [("finished", 1)] * 2
        assert (measurement["machine"], row["error"], row["completed"]) == (client, None, 5)
        assert row["server_cpu_ns"] > 0 and row["client_cpu_ns"] > 0
    assert emulated["rows"][0]["row"]["emulation"]["packets"] > 0
