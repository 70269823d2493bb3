"""What a server hands to a new agent: a wheel, a source tarball and the pins."""

import gzip
import io
import os
import re
import shutil
import tarfile
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from tools.build.cache import ROOT, digest, files_under, locked

_SOURCE_FILES = (
    *("pyproject.toml", "README.md", "requirements.txt", ".gitignore"),
    *("tools/__init__.py", "tools/hatch_build.py"),
)
_SOURCE_FOLDERS = ("core", "backend", "workers", "cli", "migrations", "tools/build")
_BUILT_FOLDERS = {"__pycache__", "_native", "_static", "_packages", "target"}
# Zip files cannot say an earlier date, and pip copies these files into one.
_FIXED_TIME = 1_580_601_600


def refresh(native: Path, destination: Path) -> None:
    """Fills `destination`, unless it already matches the source and the native parts."""
    sources = source_files()
    key, stamp = digest([], [*sources, *files_under(native)]), destination / ".source"
    with locked("agent-packages"):
        if stamp.exists() and stamp.read_text() == key:
            return
        with tempfile.TemporaryDirectory() as scratch:
            build_wheel(native, Path(scratch))
            build_tarball(sources, Path(scratch))
            shutil.copy(ROOT / "requirements.txt", Path(scratch) / "constraints.txt")
            shutil.rmtree(destination, ignore_errors=True)
            destination.mkdir()
            for file in Path(scratch).iterdir():
                shutil.copy(file, destination)
        stamp.write_text(key)


def build_wheel(native: Path, directory: Path) -> Path:
    """A wheel of this checkout around the native parts in `native`, with no dashboard."""
    from hatchling.builders.wheel import WheelBuilder

    config = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wheel = config["tool"]["hatch"]["build"]["targets"]["wheel"]
    wheel["hooks"]["custom"]["agent-native"] = str(native)
    builder = WheelBuilder(str(ROOT), config=config)
    [built] = builder.build(directory=str(directory), versions=["standard"])
    return Path(built)


def build_tarball(sources: list[Path], directory: Path) -> Path:
    """The same source always gives the same bytes, so its hash can be pinned."""
    name = f"pqlab-{_version()}"
    contents = {str(file.relative_to(ROOT)): file.read_bytes() for file in sources}
    contents["AGENT_ONLY"] = b"This source builds pqlab without its dashboard, and needs no Node.\n"
    path = directory / f"{name}.tar.gz"
    with gzip.GzipFile(path, "wb", mtime=0) as stream, tarfile.open(None, "w", stream) as archive:
        for relative, data in sorted(contents.items()):
            entry = tarfile.TarInfo(f"{name}/{relative}")
            entry.size, entry.mtime = len(data), _FIXED_TIME
            archive.addfile(entry, io.BytesIO(data))
    return path


def source_files() -> list[Path]:
    in_folders = (file for folder in _SOURCE_FOLDERS for file in _written_files(ROOT / folder))
    named = (ROOT / name for name in _SOURCE_FILES)
    return [*filter(Path.exists, named), *in_folders]


def _written_files(top: Path) -> Iterator[Path]:
    """Hidden files stay behind: an `.env` must never be handed out."""
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name not in _BUILT_FOLDERS and name[0] != "."]
        yield from (Path(folder) / name for name in files if name[0] != ".")


def _version() -> str:
    source = (ROOT / "core/pqlab_core/__init__.py").read_text(encoding="utf-8")
    return str(re.findall(r'^__version__ = "(.+)"', source, re.M)[0])
