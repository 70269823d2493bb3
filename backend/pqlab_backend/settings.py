"""Where a server keeps its data, and how it is reached."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from pqlab_core.broker import is_redis
from pqlab_core.errors import InputError


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    database_url: str = field(repr=False)
    broker_url: str = field(repr=False)
    # Redis as other machines reach it, where that differs.
    agent_broker_url: str | None = None
    lease_seconds: float = 30
    # Other machines can reach the server.
    shared: bool = False
    # Where they reach it, if not at the address in their own requests.
    public_url: str | None = None
    # Once a user exists, accounts are on whatever this says.
    accounts: bool = False
    # The private CA that agents pin, in PEM.
    ca_pem: str | None = None
    # Null keeps raw samples for ever.
    keep_samples_days: int | None = None
    # The file of the chain that it serves, which may hold the key too.
    certificate_pem: str | None = field(default=None, repr=False)

    @property
    def requires_accounts(self) -> bool:
        return self.accounts or self.shared

    @classmethod
    def from_environment(cls, data_dir: Path, **given: Any) -> Self:
        data_dir = data_dir.resolve()
        broker = _variable("PQLAB_BROKER_URL", data_dir / "broker-url")
        if broker and not (is_redis(broker) or broker.startswith("sqla+sqlite:")):
            raise InputError("PQLAB_BROKER_URL must start with redis:// or rediss://")
        database = _variable("PQLAB_DATABASE_URL", data_dir / "database-url")
        return cls(
            data_dir=data_dir,
            database_url=database_url(database) if database else embedded_url(data_dir),
            broker_url=broker or f"sqla+{sqlite_url(data_dir / 'broker.db')}",
            agent_broker_url=_variable("PQLAB_AGENT_BROKER_URL", data_dir / "agent-broker-url"),
            lease_seconds=_lease_seconds(),
            keep_samples_days=_keep_samples_days(),
            **given,
        )


def embedded_url(data_dir: Path) -> str:
    return sqlite_url(data_dir / "pqlab.db")


def database_url(given: str) -> str:
    """Takes PostgreSQL's own spellings too. No message repeats it: it may hold a password."""
    try:
        url = make_url(given)
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    elif url.get_backend_name() != "sqlite":
        raise InputError(
            "the database URL must look like postgresql://USER:PASSWORD@HOST:PORT/NAME "
            "or sqlite:////PATH"
        )
    return url.render_as_string(hide_password=False)


def _variable(name: str, file: Path) -> str | None:
    """Or else that file in the data folder, which keeps a password out of the environment."""
    if value := os.environ.get(name):
        return value
    return file.read_text(encoding="utf-8-sig", errors="replace").strip() if file.exists() else None


def _lease_seconds() -> float:
    given = os.environ.get("PQLAB_LEASE_SECONDS") or "30"
    if not (given.isdecimal() and 3 <= int(given) <= 3600):
        raise InputError("PQLAB_LEASE_SECONDS must be a whole number from 3 to 3,600")
    return int(given)


def _keep_samples_days() -> int | None:
    given = os.environ.get("PQLAB_KEEP_SAMPLES_DAYS")
    if given and not (given.isdecimal() and len(given) < 6 and 1 <= int(given) <= 36_500):
        raise InputError("PQLAB_KEEP_SAMPLES_DAYS must be a whole number from 1 to 36,500")
    return int(given) if given else None


def sqlite_url(path: Path) -> str:
    return URL.create("sqlite", database=str(path)).render_as_string()
