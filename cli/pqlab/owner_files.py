"""Keeps the server's secrets and the embedded databases from the machine's other users."""

import os
from contextlib import suppress
from pathlib import Path

from pqlab import replicas
from pqlab_backend import revocations
from pqlab_backend.accounts.owner import TOKEN_FILE, stored_token
from pqlab_backend.kit.proxies import SECRET_FILE
from pqlab_backend.kit.tokens import new_token, token_hash
from pqlab_workers.files import write_private


def owner_token(data_dir: Path) -> str:
    """Made once, and again if anyone else could have read it."""
    file = data_dir / TOKEN_FILE
    with replicas.starting_alone(data_dir):
        if not stored_token(data_dir) or not _is_private(file.stat()):
            write_private(file, new_token("owner"))
        _revoke_previous_token(data_dir)
    return stored_token(data_dir)


def proxy_secret(data_dir: Path) -> str:
    """Made once. The caller keeps other replicas from starting meanwhile."""
    file = data_dir / SECRET_FILE
    if not file.exists():
        write_private(file, new_token("proxy"))
    return file.read_text("ascii", "replace").strip()


def close_databases_to_others(data_dir: Path) -> None:
    """The folder may be one that the user made, and that others can enter."""
    for pattern in ("pqlab.db*", "broker.db*"):
        for file in data_dir.glob(pattern):
            with suppress(OSError):
                file.chmod(0o600)


def _revoke_previous_token(data_dir: Path) -> None:
    """Its hash is kept apart, because an owner replaces the token by deleting its file."""
    file, current = data_dir / f"{TOKEN_FILE}.sha256", token_hash(stored_token(data_dir))
    previous = file.read_text("ascii", "replace") if file.exists() else None
    if previous not in (None, current):
        revocations.append(revocations.Revocation(hashes=[previous]))
    if previous != current:
        with suppress(OSError):  # A server on a full disk can still be read.
            write_private(file, current)


def _is_private(status: os.stat_result) -> bool:
    return status.st_uid == os.geteuid() and not status.st_mode & 0o077
