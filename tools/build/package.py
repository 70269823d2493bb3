"""Puts the built parts where the Python packages look for them."""

import os
import sys

from tools.build import engine, frontend, liboqs, toolchain
from tools.build.cache import ROOT, install

NATIVE = ROOT / "workers/pqlab_workers/_native"
STATIC = ROOT / "backend/pqlab_backend/_static"


def agent_only() -> bool:
    return os.environ.get("PQLAB_AGENT_ONLY") == "1"


def build_all() -> None:
    if sys.maxsize <= 2**32:
        raise toolchain.BuildError("pqlab needs a 64-bit system and a 64-bit Python")
    # Ask for every tool first, so that a missing one is not found after minutes of compiling.
    toolchain.c_compiler()
    toolchain.cargo()
    if not agent_only():
        toolchain.npm()

    for variant in liboqs.VARIANT_FLAGS:
        install(liboqs.build(variant), NATIVE / variant)
    install(engine.build(), NATIVE / "bin")
    if not agent_only():
        install(frontend.build(), STATIC)
