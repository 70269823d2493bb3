"""The revocation log: the access that was withdrawn, which a restore must not give back.

It is a file outside the database and the data folder, because a restore replaces both. It holds
no secret, and an entry can only take access away, so several servers may share one file.
"""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import platformdirs
from pydantic import Field, ValidationError
from sqlalchemy import event
from sqlalchemy.orm import Session

from pqlab_backend.kit.db import now
from pqlab_backend.kit.tokens import token_hash
from pqlab_core.environment import Environment
from pqlab_core.model import Record

log = logging.getLogger(__name__)


class _LogEnvironment(Environment):
    revocation_log: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("pqlab-revocations.jsonl")
    )


class AccountState(Record):
    name: str
    # It tells this account from one of the same name on another server.
    created_at: datetime
    role: str
    disabled: bool


class Revocation(Record):
    at: datetime = Field(default_factory=now)
    # Of sessions, tokens of any kind, invitations and stored password hashes.
    hashes: list[str]
    account: AccountState | None = None


def log_path() -> Path:
    return _LogEnvironment.read().revocation_log


def record(session: Session, hashes: Iterable[str], account: AccountState | None = None) -> None:
    """Written once the caller has committed, so that a refused change leaves no entry."""
    entry = Revocation(hashes=list(hashes), account=account)
    if entry.hashes or account:
        event.listen(session, "after_commit", lambda _: append(entry), once=True)


def includes(token: str) -> bool:
    return any(token_hash(token) in entry.hashes for entry in recorded())


def recorded() -> list[Revocation]:
    entries = []
    with suppress(FileNotFoundError), log_path().open("rb") as lines:
        for line in lines:
            with suppress(ValidationError):
                entries.append(Revocation.model_validate_json(line))
    return entries


def append(entry: Revocation) -> None:
    path = log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            # The newline comes first, in case a full disk cut the previous entry short.
            file.write(b"\n" + entry.model_dump_json().encode())
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        log.error(
            "Cannot write to %s (%s), so restoring an earlier backup would undo this revocation. "
            "Make a new backup, and set PQLAB_REVOCATION_LOG to a file that the server can write.",
            path,
            error.strerror,
        )
