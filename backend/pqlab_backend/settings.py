"""Where a server keeps its data."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from sqlalchemy import URL


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    database_url: str = field(repr=False)
    broker_url: str = field(repr=False)
    lease_seconds: float = 30

    @classmethod
    def from_environment(cls, data_dir: Path) -> Self:
        data_dir = data_dir.resolve()
        return cls(
            data_dir=data_dir,
            database_url=os.environ.get("PQLAB_DATABASE_URL") or _sqlite_url(data_dir / "pqlab.db"),
            broker_url=os.environ.get("PQLAB_BROKER_URL")
            or f"sqla+{_sqlite_url(data_dir / 'broker.db')}",
        )


def _sqlite_url(path: Path) -> str:
    return URL.create("sqlite", database=str(path)).render_as_string()
