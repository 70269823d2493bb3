"""Refuses a system that pqlab cannot be built on, before anything is downloaded or compiled."""

import os
import platform
import re
import sys

from tools.build import toolchain
from tools.build.cache import ROOT
from tools.build.target import DARWIN_MINIMUM, MACOS_MINIMUM
from tools.build.toolchain import BuildError

_NEEDS_64_BITS = "pqlab needs a 64-bit system (on a Raspberry Pi, the 64-bit Raspberry Pi OS)"
_SPELLINGS = {"arm64": "aarch64", "amd64": "x86_64"}


def agent_only() -> bool:
    """The source tarball for agents has no dashboard to build, and holds this file to say so."""
    return os.environ.get("PQLAB_AGENT_ONLY") == "1" or (ROOT / "AGENT_ONLY").exists()


def check() -> None:
    check_system(platform.system(), platform.release())
    check_python(platform.machine(), sys.maxsize.bit_length() + 1)
    macros = toolchain.run([toolchain.c_compiler(), "-dM", "-E", "-x", "c", os.devnull])
    check_compiler(platform.machine(), macros)
    check_rust(platform.machine(), toolchain.run([toolchain.cargo(), "-vV"]))
    if not agent_only():
        toolchain.npm()


def check_system(kernel: str, release: str) -> None:
    if kernel == "Darwin" and int(release.partition(".")[0]) < DARWIN_MINIMUM:
        raise BuildError(f"pqlab needs macOS {MACOS_MINIMUM} or later, and this Mac's is older")


def check_python(machine: str, bits: int) -> None:
    # A Pi often runs a 64-bit kernel under 32-bit programs, so the machine's name is not enough.
    if bits < 64:
        raise BuildError(f"this Python is {bits}-bit, and {_NEEDS_64_BITS}")
    if _architecture(machine) not in ("x86_64", "aarch64"):
        raise BuildError(f"pqlab runs on x86-64 and 64-bit Arm, and this is {machine}")


def check_compiler(machine: str, macros: str) -> None:
    if "#define __SIZEOF_POINTER__ 8" not in macros:
        raise BuildError(f"the C compiler makes 32-bit programs, and {_NEEDS_64_BITS}")
    if f"#define __{_architecture(machine)}__ " not in macros:
        raise BuildError(f"the C compiler does not build for {machine}, which this Python runs as")


def check_rust(machine: str, version: str) -> None:
    """An Intel toolchain on Apple Silicon would have the engine timed under translation."""
    host = re.search(r"^host: (\S+)", version, re.M)
    if host and not host[1].startswith(_architecture(machine)):
        raise BuildError(f"Rust builds for {host[1]}, not {machine}: install Rust for {machine}")


def _architecture(machine: str) -> str:
    return _SPELLINGS.get(machine.lower(), machine)


if __name__ == "__main__":
    toolchain.main(check)
