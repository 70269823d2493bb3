"""Each way of installing, into a new environment outside the checkout."""

import re
import subprocess
import sys
import venv
from pathlib import Path

import httpx
import pytest

from tests.support.processes import bench
from tests.support.server import Server

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.timeout(900)


def built_wheel(directory):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory]
    subprocess.run(command, cwd=ROOT, check=True)
    [wheel] = directory.glob("pqlab-*.whl")
    assert not wheel.name.endswith("-any.whl")
    return wheel


def git_url(_):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_an_installed_pqlab_benches_and_serves(tmp_path, source):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    install = [sys.executable, "-m", "pip", "--python", environment / "bin/python", "install", "-q"]
    pins = ["--no-compile", "--constraint", ROOT / "requirements.txt"]
    subprocess.run([*install, *pins, source(tmp_path)], check=True, cwd=tmp_path)
    program = environment / "bin/pqlab"

    implementations = "liboqs,liboqs-ref,aws-lc,liboqs-python,cryptography"
    arguments = ("--algorithms", "ML-KEM-768", "--impl", implementations, "--iterations", 3)
    rows = bench(*arguments, program=program, cwd=tmp_path)["measurements"]
    assert [row["status"] for row in rows] == ["ok"] * 15
    assert rows[3]["code_path"] == "portable"

    with Server(tmp_path / "data", program) as server:
        assert (
            server.ended(server.submit(algorithms=["X25519"], iterations=3))["status"] == "finished"
        )
        page = httpx.get(f"{server.url}/compare", trust_env=False).text
        script = re.search(r'src="(/assets/[^"]+\.js)"', page)[1]
        assert httpx.get(server.url + script, trust_env=False).status_code == 200
