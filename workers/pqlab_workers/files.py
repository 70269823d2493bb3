"""Files that hold secrets, and folders that one process owns."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pqlab_core.errors import InputError


def write_private(path: Path, text: str) -> None:
    """Readable by its owner alone, and never seen half written."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as stream:
        stream.write(text)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(path)


@contextmanager
def sole_user(folder: Path, command: str) -> Iterator[None]:
    """Refuses a folder that another such `command` is using."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (folder / "in-use.lock").open("w")
    except OSError as error:
        raise InputError(f"cannot use the folder {folder}: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another `{command}` is using {folder}") from None
        yield
