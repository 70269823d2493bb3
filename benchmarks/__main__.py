"""`make bench` runs them all, and `python -m benchmarks NAME...` the named ones."""

import sys

from benchmarks import agreement, polymul, shor, startup, vector
from pqlab_core.errors import unknown_name
from pqlab_workers.machine.facts import host_facts

BENCHMARKS = {
    "vector": vector.run,
    "agreement": agreement.run,
    "startup": startup.run,
    "polymul": polymul.run,
    "shor": shor.run,
}

names = sys.argv[1:] or list(BENCHMARKS)
for name in names:
    if name not in BENCHMARKS:
        sys.exit(str(unknown_name("benchmark", name, BENCHMARKS)))
host = host_facts()
print(f"{host.cpu}, {host.logical_cores} logical cores, {host.os}", flush=True)
missed = False
for name in names:
    for result in BENCHMARKS[name]():
        print(result, flush=True)
        missed |= not result.met
sys.exit(int(missed))
