"""Where a server keeps its data, and how it is reached."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

from fastapi import Depends, Request
from pydantic import Field
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from pqlab_core.broker import is_redis
from pqlab_core.environment import Environment
from pqlab_core.errors import InputError


class _ServerEnvironment(Environment):
    database_url: str | None = Field(default=None, repr=False)
    broker_url: str | None = Field(default=None, repr=False)
    agent_broker_url: str | None = Field(default=None, repr=False)
    lease_seconds: int = Field(
        default=30, ge=3, le=3600, description="a whole number from 3 to 3,600"
    )
    stall_seconds: int = Field(
        default=30, ge=1, le=3600, description="a whole number from 1 to 3,600"
    )
    keep_samples_days: int | None = Field(
        default=None, ge=1, le=36_500, description="a whole number from 1 to 36,500"
    )


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    database_url: str = field(repr=False)
    broker_url: str = field(repr=False)
    # Redis as other machines reach it, where that differs.
    agent_broker_url: str | None = None
    lease_seconds: float = 30
    # How long a client may stop sending its request or reading the reply.
    stall_seconds: float = 30
    # Other machines can reach the server.
    shared: bool = False
    # Where they reach it, if not at the address in their own requests.
    public_url: str | None = None
    # The networks whose X-Forwarded-For and X-Forwarded-Proto are believed.
    proxies: tuple[str, ...] = ()
    # What a proxy on this machine sends, to be told from the machine's other users.
    proxy_secret: str | None = field(default=None, repr=False)
    # Once a user exists, accounts are on whatever this says.
    accounts: bool = False
    # With no accounts, it stands for the owner token until the server stops.
    access_key: str = field(default_factory=secrets.token_urlsafe, repr=False)
    # The private CA that agents pin, in PEM.
    ca_pem: str | None = None
    # Null keeps raw samples for ever.
    keep_samples_days: int | None = None
    # The file of the chain that it serves, which may hold the key too.
    certificate_pem: str | None = field(default=None, repr=False)
    # The API's processes in this server. Its replicas have their own.
    workers: int = 1

    @property
    def obstacle_to_replicas(self) -> str | None:
        """Why the API must be a single process. Null if it may be several."""
        if not self.database_url.startswith("postgresql"):
            return "SQLite takes one writer at a time; set PQLAB_DATABASE_URL"
        if not is_redis(self.broker_url):
            return "processes share warnings and metrics through Redis; set PQLAB_BROKER_URL"
        return None

    @property
    def requires_accounts(self) -> bool:
        return self.accounts or self.shared

    @classmethod
    def from_environment(cls, data_dir: Path, **given: Any) -> Self:
        data_dir, environment = data_dir.resolve(), _ServerEnvironment.read()
        database = _url(environment.database_url, data_dir / "database-url", database_url)
        broker = _url(environment.broker_url, data_dir / "broker-url", _broker_url)
        for_agents = _url(environment.agent_broker_url, data_dir / "agent-broker-url", _broker_url)
        return cls(
            data_dir=data_dir,
            database_url=database or embedded_url(data_dir),
            broker_url=broker or f"sqla+{sqlite_url(data_dir / 'broker.db')}",
            agent_broker_url=for_agents,
            lease_seconds=environment.lease_seconds,
            stall_seconds=environment.stall_seconds,
            keep_samples_days=environment.keep_samples_days,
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


def _broker_url(given: str) -> str:
    if not (is_redis(given) or given.startswith("sqla+sqlite:")):
        raise InputError("the broker URL must start with redis:// or rediss://")
    return given


def _url(given: str | None, file: Path, check: Callable[[str], str]) -> str | None:
    """A variable's value, or else its file's, which keeps a password out of the environment."""
    source = f"PQLAB_{file.name.upper().replace('-', '_')}"
    if not given and file.exists():
        source, given = str(file), file.read_text(encoding="utf-8-sig", errors="replace").strip()
    try:
        return check(given) if given else None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def sqlite_url(path: Path) -> str:
    return URL.create("sqlite", database=str(path)).render_as_string()


async def _of_app(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


AppSettings = Annotated[Settings, Depends(_of_app)]
