"""Brings a database to this version's schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine

from pqlab_core.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]


def alembic_config(connection: Connection | None = None) -> Config:
    packaged = _PACKAGE / "_migrations"
    location = packaged if packaged.exists() else _PACKAGE.parents[1] / "migrations"
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(location).replace("%", "%%"))
    return config


def revision_of(connection: Connection) -> str | None:
    """Null for a database that pqlab has never used."""
    current = MigrationContext.configure(connection).get_current_revision()
    known = {each.revision for each in _scripts().walk_revisions()}
    if current is not None and current not in known:
        raise InputError(f"a newer pqlab wrote this database (schema {current}); upgrade pqlab")
    return current


def latest_revision() -> str | None:
    return _scripts().get_current_head()


def migrate(connection: Connection, revision: str) -> None:
    """In the connection's transaction, which the caller commits."""
    if connection.dialect.name == "sqlite":
        # SQLite alters a table by dropping and remaking it, which must not cascade. A detached
        # connection is closed after use, so none goes back to the pool with its checks off.
        connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        if connection.engine.url.database:
            connection.detach()
        # The driver starts no transaction for DDL, and half a migration must not stay.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    command.upgrade(alembic_config(connection), revision)


def upgrade(engine: Engine) -> None:
    with engine.connect() as connection:
        if revision_of(connection) != latest_revision():
            migrate(connection, "head")
            connection.commit()


def _scripts() -> ScriptDirectory:
    return ScriptDirectory.from_config(alembic_config())
