"""Moves an embedded archive to another database."""

from contextlib import ExitStack
from pathlib import Path

from pqlab_backend.archive.copy import copy_archive
from pqlab_backend.archive.opening import database_errors_explained
from pqlab_backend.kit.db import connect
from pqlab_backend.settings import database_url, sqlite_url
from pqlab_core.errors import InputError
from pqlab_workers.files import sole_user


def move_archive(source: Path, target_url: str) -> str:
    """What was moved, in a sentence. The source stays as it is."""
    file = source / "pqlab.db" if source.is_dir() else source
    if not file.is_file():
        raise InputError(f"{source} holds no embedded archive")
    if (target_url := database_url(target_url)) == sqlite_url(file):
        raise InputError("name the target with --to or PQLAB_DATABASE_URL")
    with ExitStack() as stack:
        if source.is_dir():
            # A running server would go on storing results where nobody will look.
            stack.enter_context(sole_user(source, "pqlab serve"))
        engines = connect(sqlite_url(file)), connect(target_url)
        for engine in engines:
            stack.callback(engine.dispose)
        with database_errors_explained():
            counts = copy_archive(*engines)
    return (
        f"Copied and checked {sum(counts.values()):,} rows: {counts['runs']:,} runs and "
        f"{counts['measurements']:,} measurements. {file} is unchanged."
    )
