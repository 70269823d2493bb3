import os
import subprocess
from pathlib import Path

import pytest

from pqlab_workers.libraries.registry import BUILT_IN
from pqlab_workers.settings import RegisteredLibrary, save_library, settings_path

REAL_LIBOQS = Path(BUILT_IN["liboqs"].paths[0])


def register_faulty_liboqs(directory, fault, hang_seconds=None):
    """Registers, as `faulty`, a liboqs whose ML-KEM-512 and ML-DSA-44 have the named fault."""
    library = directory / f"libfaulty-{fault}.so"
    source = Path(__file__).with_name("faulty_liboqs.c")
    defines = [f'-DREAL="{REAL_LIBOQS}"', f'-DFAULT="{fault}"']
    subprocess.run(["cc", "-shared", "-fPIC", *defines, source, "-ldl", "-o", library], check=True)
    if hang_seconds:
        settings_path().write_text(f"hang_seconds = {hang_seconds}\n")
    save_library("faulty", RegisteredLibrary(kind="liboqs", path=library))
    return library


def recent_openssl():
    path = os.environ.get("PQLAB_TEST_LIBCRYPTO")
    if not path:
        pytest.skip("no OpenSSL 3.5+: install micromamba, or set PQLAB_TEST_LIBCRYPTO")
    return RegisteredLibrary(kind="openssl", path=Path(path))
