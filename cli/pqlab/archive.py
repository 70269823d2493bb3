"""Opens, moves, backs up and restores an archive from the command line."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import Engine, create_engine, text
from sqlalchemy.orm import Session

from pqlab import server_files
from pqlab_backend.archive.copy import copy_archive
from pqlab_backend.archive.opening import back_up, database_errors_explained, open_archive
from pqlab_backend.archive.restored_access import revoke_again
from pqlab_backend.kit.db import connect, open_session
from pqlab_backend.kit.migrate import latest_revision, revision_of
from pqlab_backend.settings import Settings, database_url, embedded_url, sqlite_url
from pqlab_core.errors import InputError
from pqlab_core.readiness.wording import counted
from pqlab_workers.files import sole_user

_SQLITE_START = b"SQLite format 3\x00"


def move_archive(source: Path, target_url: str, data_dir: Path | None = None) -> str:
    """What was moved, in words. The source stays as it is. `data_dir` gets the server's files."""
    file = source / "pqlab.db" if source.is_dir() else source
    if not file.is_file():
        raise InputError(f"{source} holds no SQLite archive")
    if (target_url := database_url(target_url)) == sqlite_url(file):
        raise InputError("name the target database with --to or PQLAB_DATABASE_URL")
    with ExitStack() as stack:
        if source.is_dir():
            # A running server would go on storing results where nobody will look.
            stack.enter_context(sole_user(source, "pqlab serve"))
        said: list[str] = []
        if data_dir and data_dir.resolve() != source.resolve():
            read = server_files.in_folder if source.is_dir() else server_files.in_backup
            said = stack.enter_context(server_files.installing(read(source), data_dir))
        opened = connect(sqlite_url(file)) if source.is_dir() else _read_only(file)
        with _using(opened) as old, _using(connect(target_url)) as new:
            # A data folder has had its own revocations, and the log may also hold a copy's.
            is_live = source.is_dir()
            counts = copy_archive(old, new) if is_live else _copy_without_revoked(old, new, said)
    return "\n".join([f"Copied and checked {_in_words(counts)}.", *said, f"{file} is unchanged."])


def back_up_archive(data_dir: Path, file: Path) -> str:
    """One moment of the archive, so the server may keep running."""
    if file.exists():
        raise InputError(f"{file} exists; a backup never replaces a file")
    if not file.parent.is_dir():
        raise InputError(f"there is no folder {file.parent}")
    with _using(connect(_existing_url(data_dir))) as engine:
        with engine.connect() as connection:
            if revision_of(connection) is None:
                raise InputError("the database holds no pqlab archive")
        files = server_files.in_folder(data_dir)
        back_up(engine, file, lambda backup: server_files.add_to_backup(backup, files))
    with _using(_read_only(file)) as copy, copy.connect() as connection:
        runs, rows = (
            connection.scalar(text(f"SELECT count(*) FROM {table}"))
            for table in ("runs", "measurements")
        )
    said = f"Backed up {counted(runs, 'run')} and {counted(rows, 'measurement')} to {file}."
    if not files:
        return f"{said} {data_dir} has no CA, token or package to add to it."
    return f"{said} It also holds {server_files.in_words(files)}, so keep it secret."


def restore_archive(file: Path, data_dir: Path) -> str:
    with file.open("rb") as stream:
        if stream.read(len(_SQLITE_START)) != _SQLITE_START:
            raise InputError(f"{file} is not a backup that `pqlab archive backup` wrote")
    url = Settings.from_environment(data_dir).database_url
    with sole_user(data_dir, "pqlab serve"), _using(_read_only(file)) as backup:
        with backup.connect() as connection:
            if connection.scalar(text("PRAGMA integrity_check")) != "ok":
                raise InputError(f"{file} is damaged, so nothing was restored")
        files = server_files.in_backup(file)
        if _is_absent(url, data_dir):
            (data_dir / "pqlab.db").touch(mode=0o600)  # The folder may be open to others.
        with server_files.installing(files, data_dir) as said, _using(connect(url)) as target:
            counts = _copy_without_revoked(backup, target, said)
    if "tls/ca.key" not in files and not (data_dir / "tls").exists():
        said.append(f"The backup has no CA. If your agents pin one, copy it to {data_dir / 'tls'}.")
    return "\n".join([f"Restored and checked {_in_words(counts)}.", *said])


@contextmanager
def archive_session(data_dir: Path, create: bool = False) -> Iterator[Session]:
    """Beside a running server or without one. It migrates only while none runs."""
    url = Settings.from_environment(data_dir).database_url if create else _existing_url(data_dir)
    with _using(connect(url)) as engine:
        if _is_absent(url, data_dir) or not _is_current(engine):
            with sole_user(data_dir, "pqlab serve"):
                open_archive(engine, data_dir)
        with open_session(engine) as session:
            yield session


def _copy_without_revoked(source: Engine, target: Engine, said: list[str]) -> dict[str, int]:
    return copy_archive(source, target, lambda copy: said.extend(revoke_again(copy)))


def _is_current(engine: Engine) -> bool:
    with engine.connect() as connection:
        return revision_of(connection) == latest_revision()


def _is_absent(url: str, data_dir: Path) -> bool:
    return url == embedded_url(data_dir) and not (data_dir / "pqlab.db").exists()


def _existing_url(data_dir: Path) -> str:
    url = Settings.from_environment(data_dir).database_url
    if _is_absent(url, data_dir):
        raise InputError(f"{data_dir} holds no archive; give the --data-dir that the server uses")
    return url


def _read_only(file: Path) -> Engine:
    address = f"{file.resolve().as_uri()}?mode=ro"
    return create_engine(sqlite_url(file), creator=lambda: sqlite3.connect(address, uri=True))


@contextmanager
def _using(engine: Engine) -> Iterator[Engine]:
    try:
        with database_errors_explained(engine):
            yield engine
    finally:
        engine.dispose()


def _in_words(counts: dict[str, int]) -> str:
    return (
        f"{sum(counts.values()):,} rows: {counted(counts['runs'], 'run')} and "
        f"{counted(counts['measurements'], 'measurement')}"
    )
