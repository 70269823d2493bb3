"""Our means against liboqs's own `speed_kem` and `speed_sig`, on the same library and core."""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import Result, bench, with_interval
from pqlab_core.stats import paired_ratio_of_means
from pqlab_workers.engine import NATIVE
from pqlab_workers.machine.cores import on_one_core
from tools.build import liboqs, toolchain

ALTERNATIONS = 40
TOLERANCE = 0.05
# Iterations that take about as long as their three seconds, which is the least they can run.
SUBJECTS = {"ML-KEM-768": ("speed_kem", 20_000), "ML-DSA-65": ("speed_sig", 5_000)}


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        for algorithm, (name, iterations) in SUBJECTS.items():
            program = compile_speed_program(name, Path(scratch))
            pairs = defaultdict(list)
            for index in range(ALTERNATIONS):
                # Each side goes first half of the time.
                before = their_means(program, algorithm) if index % 2 else None
                rows = bench("--algorithms", algorithm, "--iterations", str(iterations))
                theirs = before or their_means(program, algorithm)
                for row in rows:
                    assert row.mean_ns
                    pairs[row.operation].append((row.mean_ns, theirs[row.operation]))
            for operation, means in pairs.items():
                ratio = paired_ratio_of_means(means)
                assert ratio.interval
                yield Result(
                    f"{algorithm} {operation}, our mean over {name}'s",
                    f"{with_interval(ratio)}, {ALTERNATIONS} alternations",
                    f"within {TOLERANCE:.0%}",
                    abs(ratio.value - 1) <= TOLERANCE,
                )


def compile_speed_program(name: str, directory: Path) -> Path:
    prefix, program = NATIVE / "liboqs", directory / name
    library = prefix / "lib" / liboqs.LIBRARY_NAME
    soname = directory / ("liboqs.7.dylib" if sys.platform == "darwin" else "liboqs.so.7")
    if not soname.exists():
        soname.symlink_to(library)
    source = liboqs.source_dir() / f"tests/{name}.c"
    flags = ["-O3", f"-I{prefix / 'include'}", f"-Wl,-rpath,{directory}"]
    toolchain.run([toolchain.c_compiler(), *flags, source, library, "-lm", "-o", program])
    return program


def their_means(program: Path, algorithm: str) -> dict[str, float]:
    with on_one_core():
        output = subprocess.check_output([program, "-d", "1", algorithm], text=True)
    # The columns are the operation, iterations, total seconds and mean microseconds.
    rows = re.findall(r"^(\w+) +\| +\d+ \| +[\d.]+ \| +([\d.]+) \|", output, re.MULTILINE)
    return {name.replace("keypair", "keygen"): 1000 * float(mean) for name, mean in rows}
