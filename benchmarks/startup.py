"""From `make run` in a fresh clone to the dashboard, with empty caches and then with full ones."""

import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import httpx

from benchmarks.report import Result
from tools.build.cache import ROOT

TARGET_SECONDS = {"cold": 480, "warm": 5}


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch) / "pqlab"
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        folders = (
            "PQLAB_CACHE_DIR",
            "PQLAB_DATA_DIR",
            "CARGO_HOME",
            "PIP_CACHE_DIR",
            "npm_config_cache",
        )
        environment = os.environ | {name: f"{scratch}/{name}" for name in folders}
        for state, target in TARGET_SECONDS.items():
            seconds = seconds_to_dashboard(clone, environment)
            yield Result(
                f"`make run`, {state}", f"{seconds:.1f} s", f"{target} s", seconds <= target
            )


def seconds_to_dashboard(clone: Path, environment: dict[str, str]) -> float:
    started = time.monotonic()
    with subprocess.Popen(
        ["make", "run", "ARGS=--port 0"],
        cwd=clone,
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            assert process.stdout
            found = (re.search(r"pqlab is at (\S+)", line) for line in process.stdout)
            url = next(match[1] for match in found if match)
            httpx.get(url, trust_env=False, timeout=30).raise_for_status()
            return time.monotonic() - started
        finally:
            os.killpg(process.pid, signal.SIGTERM)
            process.communicate()
