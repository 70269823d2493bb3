"""The files that agents are installed from: the build's own, and any wheel added to the data."""

import hashlib
from functools import lru_cache
from pathlib import Path

from pqlab_backend.enrolment.schemas import Package

BUILT = Path(__file__).resolve().parents[1] / "_packages"
INSTALLER = Path(__file__).with_name("install_agent.py")
_PATTERNS = ("pqlab-*.whl", "pqlab-*.tar.gz", "constraints.txt")


def package_files(data_dir: Path) -> dict[str, Path]:
    # The build's own come last, so that a stale copy of the same name never hides one.
    folders = (data_dir / "packages", BUILT)
    return {path.name: path for each in folders for kind in _PATTERNS for path in each.glob(kind)}


def describe(path: Path) -> Package:
    return Package(name=path.name, sha256=_digest(path, path.stat().st_mtime_ns))


@lru_cache(maxsize=32)
def _digest(path: Path, _modified: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
