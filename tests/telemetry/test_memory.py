import subprocess
import sys
from pathlib import Path

import pytest

from pqlab_workers.settings import RegisteredLibrary, save_library
from tests.support.libraries import REAL_LIBOQS
from tests.support.processes import bench


@pytest.mark.skipif(sys.platform != "linux", reason="it links as Linux does")
def test_known_stack_and_heap_are_found_in_the_operation_that_uses_them(tmp_path):
    hungry = tmp_path / "libhungry.so"
    (tmp_path / "liboqs.so.7").symlink_to(REAL_LIBOQS)
    source, real = Path(__file__).with_name("hungry_liboqs.c"), tmp_path / "liboqs.so.7"
    linked = ["-Wl,--no-as-needed", real, f"-Wl,-rpath,{tmp_path}", "-ldl"]
    options = ["-shared", "-fPIC", "-fno-builtin", f'-DREAL="{real}"', "-o", hungry]
    subprocess.run(["cc", *options, source, *linked], check=True)
    save_library("hungry", RegisteredLibrary(kind="liboqs", path=hungry))

    implementations = "liboqs,hungry,aws-lc,cryptography"
    rows = bench("--algorithms", "ML-KEM-768", "--impl", implementations, "--iterations", 1)
    memory = {
        (row["implementation"], row["operation"]): row["telemetry"]["memory"]
        for row in rows["measurements"]
    }

    def added(operation, figure):
        return memory["hungry", operation][figure] - memory["liboqs", operation][figure]

    assert added("decaps", "peak_stack_bytes") == pytest.approx(200_000, abs=500)
    assert added("decaps", "peak_heap_bytes") == pytest.approx(80_000, abs=500)
    assert added("encaps", "peak_stack_bytes") == pytest.approx(0, abs=500)
    assert added("encaps", "peak_heap_bytes") == pytest.approx(0, abs=500)
    # AWS-LC is linked in, and keeps the 1,184 and 2,400 bytes of a new key on the heap.
    assert 3584 < memory["aws-lc", "keygen"]["peak_heap_bytes"] < 10_000
    assert memory["cryptography", "keygen"]["peak_stack_bytes"] is None
    assert "interpreter" in memory["cryptography", "keygen"]["missing"]["peak_stack_bytes"]
