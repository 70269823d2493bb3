"""Finds and runs the compilers, and says how to get one that is missing."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tools.build import budget

RUST_MINIMUM = (1, 88)
NODE_MINIMUM = (20, 19)


class BuildError(Exception):
    """A build step failed or a tool is missing. The message says what to do."""


def run(
    command: Sequence[str | Path], cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> str:
    """Run a build step quietly, and show the end of its output only when it fails."""
    words = [str(word) for word in command]
    # Cargo would take its number of jobs from a make above it, and not from the budget.
    environment = {**os.environ, "MAKEFLAGS": "", "MFLAGS": "", **(env or {})}
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        print((done.stdout + done.stderr)[-6000:], file=sys.stderr)
        raise BuildError(f"`{' '.join(words[:3])}` failed with exit code {done.returncode}")
    return done.stdout


def find(name: str, remedy: str) -> str:
    # CMake and Ninja come from Python packages, and rustup's folder is often not on PATH yet.
    folders = [Path(sys.executable).parent, os.environ.get("PATH", ""), Path.home() / ".cargo/bin"]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if found is None:
        raise BuildError(f"{name} is not installed: {remedy}")
    return found


def find_version(name: str, minimum: tuple[int, int], remedy: str) -> str:
    program = find(name, remedy)
    version = tuple(int(part) for part in re.findall(r"\d+", run([program, "--version"]))[:2])
    if version < minimum:
        raise BuildError(f"{name} {'.'.join(map(str, version))} is too old: {remedy}")
    return program


def cargo() -> str:
    remedy = "install Rust 1.88 or later with `curl -sSf https://sh.rustup.rs | sh -s -- -y`"
    return find_version("cargo", RUST_MINIMUM, remedy)


def npm() -> str:
    remedy = "install Node.js 20.19 or later from https://nodejs.org (macOS: `brew install node`)"
    find_version("node", NODE_MINIMUM, remedy)
    return find("npm", remedy)


def c_compiler() -> str:
    remedy = "run `sudo apt install build-essential` (macOS: `xcode-select --install`)"
    return find(os.environ.get("CC", "cc"), remedy)


def parallel_jobs() -> str:
    return str(budget.this_machine().jobs_per_step)


def main(job: Callable[[], None]) -> None:
    """Runs a command of the build, and reports its failure in one line."""
    try:
        job()
    except BuildError as error:
        sys.exit(f"pqlab build: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
