import json
import subprocess
import sys
import time
from pathlib import Path

import psutil

PQLAB = str(Path(sys.executable).with_name("pqlab"))


def pqlab(*arguments, program=PQLAB, **options):
    return subprocess.run(
        [program, *map(str, arguments)], capture_output=True, text=True, **options
    )


def bench(*arguments, exit_code=0, **options):
    done = pqlab("bench", "primitives", *arguments, "--format", "json", **options)
    assert done.returncode == exit_code, done.stderr
    return json.loads(done.stdout)


def wait_for(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(0.05)
    return value


def descendants(pid, named=""):
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        try:
            if named in " ".join(child.cmdline()):
                found.append(child)
        except psutil.Error:
            continue
    return found


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
