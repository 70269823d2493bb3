"""Finds or installs the programs that the tests run against."""

import os
import shutil
import sys
from pathlib import Path

from tools.build import toolchain
from tools.build.cache import cache_dir

_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)


def prepare() -> dict[str, str]:
    """The environment variables that tell the tests where each program is."""
    found = {"PQLAB_CHROMIUM": chromium, "PQLAB_TEST_LIBCRYPTO": recent_libcrypto}
    return {name: os.environ.get(name) or find() for name, find in found.items()}


def chromium() -> str:
    if found := next(filter(None, map(shutil.which, _BROWSERS)), None):
        return found
    remedy = "run `sudo apt install chromium` (macOS: install Chrome), or set PQLAB_CHROMIUM"
    apt_install("chromium")
    return toolchain.find("chromium", remedy)


def recent_libcrypto() -> str:
    """OpenSSL 3.5 or later, for its ML-KEM, ML-DSA and SLH-DSA. Empty if it cannot be had."""
    prefix = conda_prefix("openssl", "openssl>=3.5")
    pattern = "libcrypto.?.dylib" if sys.platform == "darwin" else "libcrypto.so.?"
    return str(max((prefix / "lib").glob(pattern))) if prefix else ""


def apt_install(*packages: str) -> None:
    """Only as root, as on a CI machine: a developer's system is never changed unasked."""
    if os.geteuid() == 0 and shutil.which("apt-get"):
        print(f"Installing {', '.join(packages)}", flush=True)
        toolchain.run(["apt-get", "update", "-qq"])
        command = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
        toolchain.run(command, env={"DEBIAN_FRONTEND": "noninteractive"})


def conda_prefix(name: str, *packages: str) -> Path | None:
    prefix = cache_dir() / f"conda-{name}"
    ready = prefix / ".ready"
    if not ready.exists():
        installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if installer is None:
            return None
        print(f"Installing {', '.join(packages)} into {prefix}", flush=True)
        shutil.rmtree(prefix, ignore_errors=True)
        channel = ["--override-channels", "-c", "conda-forge"]
        toolchain.run([installer, "create", "-y", "-p", prefix, *channel, *packages])
        ready.touch()
    return prefix
