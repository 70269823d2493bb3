"""The files of a data folder that agents and users depend on. A backup has a table of them."""

import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pqlab_backend import revocations
from pqlab_backend.accounts.owner import TOKEN_FILE
from pqlab_backend.archive.copy import FILES_TABLE
from pqlab_backend.kit.db import now
from pqlab_backend.kit.proxies import SECRET_FILE
from pqlab_core.errors import InputError, quoted
from pqlab_workers.files import WriteError, write_private

Files = dict[str, bytes]
# Not `database-url`, which says where a backup is restored to.
_BROKER_FILES = ("broker-url", "agent-broker-url")
_KEPT = re.compile(
    "|".join([r"(tls|packages)/[^/.\0][^/\0]*", TOKEN_FILE, SECRET_FILE, *_BROKER_FILES])
)


def in_folder(data_dir: Path) -> Files:
    found = (*data_dir.glob("*"), *data_dir.glob("tls/*"), *data_dir.glob("packages/*"))
    paths = {path.relative_to(data_dir).as_posix(): path for path in found if path.is_file()}
    # The team stack writes them anew at each start, for the Redis that it starts.
    left_out = _BROKER_FILES if (data_dir / "redis-password").exists() else ()
    return {
        name: path.read_bytes()
        for name, path in sorted(paths.items())
        if _KEPT.fullmatch(name) and name not in left_out
    }


def add_to_backup(backup: sqlite3.Connection, files: Files) -> None:
    with backup:
        backup.execute(f"DROP TABLE IF EXISTS {FILES_TABLE}")
        backup.execute(f"CREATE TABLE {FILES_TABLE} (name TEXT PRIMARY KEY, content BLOB NOT NULL)")
        backup.executemany(f"INSERT INTO {FILES_TABLE} VALUES (?, ?)", files.items())


def in_backup(file: Path) -> Files:
    """None in a backup of the first release, or in one that was made before a migration."""
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as backup:
            if not backup.execute(f"PRAGMA table_info({FILES_TABLE})").fetchone():
                return {}
            query = f"SELECT CAST(name AS TEXT), CAST(content AS BLOB) FROM {FILES_TABLE}"
            files: Files = dict(backup.execute(query))
    except sqlite3.Error as error:
        raise InputError(f"cannot read {file}: {error}") from None
    if foreign := [name for name in files if not _KEPT.fullmatch(name)]:
        raise InputError(f"{file} holds {quoted(foreign[0])}, which is no file of a data folder")
    return files


@contextmanager
def installing(files: Files, data_dir: Path) -> Iterator[list[str]]:
    """Writes them first, and puts them in place only if the block succeeds.

    The list then has sentences that say what was done. A broker that is named there stays.
    """
    if (data_dir / "broker-url").exists():
        files = {name: content for name, content in files.items() if name not in _BROKER_FILES}
    said: list[str] = []
    if revocations.includes(files.get(TOKEN_FILE, b"").decode(errors="replace").strip()):
        files = {name: content for name, content in files.items() if name != TOKEN_FILE}
        said.append("The owner token was replaced after the backup, so it is not restored.")
    if not files:
        yield said
        return
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        drafts = tempfile.TemporaryDirectory(prefix=".restoring-", dir=data_dir)
    except OSError as error:
        raise WriteError(data_dir, error) from None
    with drafts as folder:
        for name, content in files.items():
            write_private(Path(folder, name), content)
        yield said
        aside = data_dir / f"backups/replaced-{now():%Y%m%dT%H%M%SZ}"
        for name, content in files.items():
            if (target := data_dir / name).exists() and target.read_bytes() != content:
                _move(target, aside / name)
            _move(Path(folder, name), target)
    said.append(f"{data_dir} now has {in_words(files)}.")
    if aside.exists():
        said.append(f"The files that they replaced are in {aside}.")


def in_words(files: Files) -> str:
    return ", ".join(dict.fromkeys("".join(name.partition("/")[:2]) for name in files))


def _move(file: Path, to: Path) -> None:
    to.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.replace(to)
