"""`make bench` runs them all, and `python -m benchmarks NAME...` the named ones."""

import sys
import time
import traceback
from importlib import import_module

from pqlab_core.errors import unknown_name
from pqlab_workers.machine.facts import host_facts

# Each is a module with a function `run`.
BENCHMARKS = [
    "suite",
    "released",
    "overhead",
    "agreement",
    "verdicts",
    "vector",
    "dashboard",
    "responsiveness",
    "help",
    "archive",
    "fleet",
    "fleet_large",
    "fleet_kills",
    "idle",
    "readiness",
    "largest",
    "sampling",
    "polymul",
    "shor",
    "startup",
    "tls",
    "handshake_verdicts",
    "stacks",
    "scan",
    "prices",
]

names = sys.argv[1:] or BENCHMARKS
for name in names:
    if name not in BENCHMARKS:
        sys.exit(str(unknown_name("benchmark", name, BENCHMARKS)))
host = host_facts()
print(f"{host.cpu}, {host.logical_cores} logical cores, {host.os}", flush=True)
missed = False
for name in names:
    started = time.monotonic()
    try:
        for result in import_module(f"benchmarks.{name}").run():
            print(result, flush=True)
            missed |= not result.met
    except Exception:  # It counts as a miss, and must not cost the hours of those that follow.
        traceback.print_exc()
        missed = True
    print(f"`{name}` took {time.monotonic() - started:.0f} s\n", flush=True)
sys.exit(int(missed))
