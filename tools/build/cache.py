"""A build cache keyed by a hash of sources and flags."""

import fcntl
import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def cache_dir() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    directory = Path(os.environ.get("PQLAB_CACHE_DIR") or base / "pqlab").resolve()
    directory.mkdir(parents=True, exist_ok=True)
    return directory


def digest(words: Iterable[str], files: Iterable[Path] = ()) -> str:
    state = hashlib.sha256("\0".join(words).encode())
    for file in sorted(files):
        state.update(f"\0{file.relative_to(ROOT)}\0".encode())
        state.update(file.read_bytes())
    return state.hexdigest()[:16]


def files_under(directory: Path) -> list[Path]:
    return [path for path in directory.rglob("*") if path.is_file()]


@contextmanager
def locked(name: str) -> Iterator[None]:
    with (cache_dir() / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, key: str, build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills, made once for each key and never seen half done."""
    entry = cache_dir() / f"{name}-{key}"
    if entry.exists():
        return entry
    with locked(name):
        if not entry.exists():
            # One write each, since steps run side by side.
            sys.stderr.write(f"Building {name} (once; kept in {cache_dir()})\n")
            started = time.monotonic()
            with tempfile.TemporaryDirectory(dir=cache_dir()) as scratch:
                output = Path(scratch) / "output"
                output.mkdir()
                build(output)
                output.rename(entry)
            sys.stderr.write(f"Built {name} in {time.monotonic() - started:.0f} s\n")
    return entry


def install(entry: Path, destination: Path) -> None:
    """Copy a cache entry into the package, unless that same entry is already there."""
    stamp = destination / ".source"
    if stamp.exists() and stamp.read_text() == entry.name:
        return
    shutil.rmtree(destination, ignore_errors=True)
    shutil.copytree(entry, destination)
    stamp.write_text(entry.name)
