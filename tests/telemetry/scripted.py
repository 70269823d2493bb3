"""Sensors whose readings are known, made of real files and real programs."""

import math
import os
import sys
import threading
import time
from contextlib import contextmanager
from datetime import datetime

import pytest
import tomlkit

from pqlab_workers.settings import settings_path
from tests.support.samples import SAMPLES

CAPTURES = SAMPLES / "power"


def capture(name):
    if not CAPTURES.is_dir():
        pytest.skip("the captures are not in ../shared/samples/power")
    return (CAPTURES / name).read_bytes()


def configure(sysfs, **telemetry):
    """`sysfs` stands in for /sys, so that the developer's own sensors play no part."""
    settings_path().write_text(tomlkit.dumps({"telemetry": {"sysfs": str(sysfs), **telemetry}}))


def put(root, files):
    """Each file appears whole, as in sysfs."""
    for name, value in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "draft").write_text(f"{value}\n")
        (root / "draft").rename(root / name)


def shell_meter(script, interval=0.05, **more):
    return {"command": ["sh", "-c", script], "interval_seconds": interval, **more}


class Curve:
    """A slow wave between 4 and 12 W, by the wall clock."""

    PACE = 0.7

    def __init__(self):
        self.origin = time.time()

    def joules(self, moment):
        seconds = moment - self.origin
        return 8 * seconds + 4 * (1 - math.cos(self.PACE * seconds)) / self.PACE

    def joules_in(self, timeline, mark):
        origin = datetime.fromisoformat(timeline["started_at"]).timestamp()
        start, end = origin + mark["start_seconds"], origin + mark["end_seconds"]
        return self.joules(end) - self.joules(start)

    def meter(self):
        program = (
            "import math, time\n"
            "while True:\n"
            f"    seconds = time.time() - {self.origin}\n"
            f"    print(8 + 4 * math.sin({self.PACE} * seconds), flush=True)\n"
            "    time.sleep(0.03)"
        )
        return {"command": [sys.executable, "-S", "-c", program], "interval_seconds": 0.08}


@contextmanager
def rapl_following(curve, sysfs, range_microjoules):
    """Its counter is a pipe, filled at the instant of each read as the kernel's is."""
    zone = sysfs / "class/powercap/intel-rapl:0"
    put(zone, {"name": "package-0", "max_energy_range_uj": range_microjoules})
    counter, fresh, done = zone / "energy_uj", zone / "fresh", threading.Event()
    os.mkfifo(counter)

    def serve():
        while not done.is_set():
            with counter.open("w") as reader:
                os.mkfifo(fresh)
                fresh.rename(counter)
                reader.write(str(round(1e6 * curve.joules(time.time())) % range_microjoules))

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        last_reader = os.open(counter, os.O_RDONLY | os.O_NONBLOCK)
        thread.join(5)
        os.close(last_reader)
