"""Reads the kernel's one-line files, which many machines lack or hide."""

from pathlib import Path

CPUS = "/sys/devices/system/cpu"


def read_text(path: str) -> str | None:
    try:
        return Path(path).read_text(errors="replace").strip("\0 \n") or None
    except OSError:
        return None
