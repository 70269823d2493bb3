"""C programs and libraries built against the bundled liboqs, to measure pqlab against."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from pqlab_core.catalog import ALGORITHMS
from pqlab_workers.engine import NATIVE
from pqlab_workers.settings import RegisteredLibrary
from tools.build import liboqs, toolchain

_PREFIX = NATIVE / "liboqs"
_LIBRARY = _PREFIX / "lib" / liboqs.LIBRARY_NAME
_SECONDS_TO_MICROSECONDS = "_bench_time_goal_usecs = 1000000 * secs"


class SpeedPrograms:
    """liboqs's own `speed_kem` and `speed_sig`."""

    def __init__(self, directory: Path, duration_in_ms: bool = False) -> None:
        """They run for whole seconds, over which a machine drifts, unless `duration_in_ms`."""
        self._directory = directory
        sources = shutil.copytree(liboqs.source_dir() / "tests", directory / "tests")
        if duration_in_ms:
            header = sources / "ds_benchmark.h"
            text = header.read_text()
            assert _SECONDS_TO_MICROSECONDS in text
            shorter = _SECONDS_TO_MICROSECONDS.replace("1000000", "1000")
            header.write_text(text.replace(_SECONDS_TO_MICROSECONDS, shorter))
        for name in ("speed_kem", "speed_sig"):
            _compile(sources / f"{name}.c", directory / name, "-lm")

    def name_for(self, algorithm: str) -> str:
        return "speed_kem" if "kem" in ALGORITHMS[algorithm].kinds else "speed_sig"

    def means_ns(self, algorithm: str, duration: int | None = None) -> dict[str, float]:
        options = ["-d", str(duration)] if duration else []
        program = self._directory / self.name_for(algorithm)
        output = subprocess.check_output([program, *options, algorithm], text=True)
        # The columns are the operation, iterations, total seconds and mean microseconds.
        rows = re.findall(r"^(\w+) +\| +\d+ \| +[\d.]+ \| +([\d.]+) \|", output, re.MULTILINE)
        assert len(rows) == 3, output
        return {name.replace("keypair", "keygen"): 1000 * float(mean) for name, mean in rows}


def stand_in(source: str, output: Path, *flags: str) -> RegisteredLibrary:
    """The bundled liboqs, with the functions in `source` in place of its own."""
    keep_library = [] if sys.platform == "darwin" else ["-Wl,--no-as-needed"]
    _compile(Path(__file__).with_name(source), output, "-shared", "-fPIC", *keep_library, *flags)
    return RegisteredLibrary(kind="liboqs", path=output)


def _compile(source: Path, output: Path, *flags: str) -> None:
    soname = output.with_name("liboqs.7.dylib" if sys.platform == "darwin" else "liboqs.so.7")
    if not soname.exists():
        soname.symlink_to(_LIBRARY)
    paths = [f"-I{_PREFIX / 'include'}", f"-Wl,-rpath,{output.parent}"]
    toolchain.run([toolchain.c_compiler(), "-O3", *paths, source, *flags, _LIBRARY, "-o", output])
