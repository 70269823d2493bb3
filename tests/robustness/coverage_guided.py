"""Fuzzes every parser with atheris, in one process. docs/building.md gives the command."""

import argparse
import os
import sys
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random

import atheris

from tests.robustness.mutation import mutated

with atheris.instrument_imports(include=["pqlab_core", "pqlab_workers"]):
    from tests.robustness.parsers import PARSERS

SLOW_SECONDS = 2


class Campaign:
    """An input's first byte chooses its parser."""

    def __init__(self, folder, names, seconds):
        self.folder, self.names, self.ends = folder, names, time.process_time() + seconds
        self.tried, self.accepted, self.findings = Counter(), Counter(), set()

    def run(self):
        (corpus := self.folder / "corpus").mkdir(parents=True, exist_ok=True)
        for index, name in enumerate(self.names):
            for number, seed in enumerate(PARSERS[name].seeds):
                (corpus / f"{name}-{number}").write_bytes(bytes([index]) + seed)
        options = ["-max_len=40000", "-verbosity=0", f"-artifact_prefix={self.folder}/"]
        atheris.Setup([sys.argv[0], str(corpus), *options], self.once, custom_mutator=self.mutate)
        atheris.Fuzz()

    def mutate(self, data, most, seed):
        random = Random(seed)
        if random.random() < 0.3:
            return data[:1] + atheris.Mutate(data[1:], most - 1)
        return (data[:1] + mutated(data[1:], random))[:most]

    def once(self, data):
        name, started = self.names[(data or b"\0")[0] % len(self.names)], time.process_time()
        if started > self.ends:
            self.finish()
        self.tried[name] += 1
        try:
            self.accepted[name] += PARSERS[name].accepts(data[1:])
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = ([each for each in frames if "/pqlab_" in each.filename] or frames)[-1]
            place = f"{Path(last.filename).stem}-{last.lineno}"
            self.keep(f"{name}-{type(error).__name__}-{place}", data[1:], ascii(error)[:200])
        if time.process_time() - started > SLOW_SECONDS:
            self.keep(f"{name}-slow", data[1:], "")

    def keep(self, finding, data, detail):
        if finding not in self.findings:
            self.findings.add(finding)
            (self.folder / finding).write_bytes(data)
            print(finding, detail, flush=True)

    def finish(self):
        for name in self.names:
            print(f"{name}: {self.tried[name]:,} inputs, {self.accepted[name]:,} accepted")
        sys.stdout.flush()
        os._exit(bool(self.findings))  # libFuzzer takes any other exit for a crash.


if __name__ == "__main__":
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("folder", type=Path, help="for the corpus and the findings")
    command.add_argument("--seconds", type=int, default=600, help="of CPU time")
    command.add_argument("--only", nargs="+", choices=PARSERS, default=list(PARSERS))
    given = command.parse_args()
    Campaign(given.folder, given.only, given.seconds).run()
