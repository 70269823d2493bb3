from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pqlab import options
from pqlab_core.errors import InputError, unknown_name

if TYPE_CHECKING:
    from sqlalchemy.orm import Session


@click.group()
def user() -> None:
    """Manage accounts on the server's own machine.

    Type each password when asked, or pipe it in.
    """


@user.command("add")
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["viewer", "member", "admin"]),
    default="member",
    show_default=True,
    help="A viewer reads results, a member also submits runs, and an admin also manages people "
    "and agents.",
)
@options.data_dir
def add(name: str, role: str, data_dir: Path) -> None:
    """Add an account.

    The first account must be an admin. Once it exists, everyone must sign in.
    """
    from pqlab_backend.accounts import users
    from pqlab_backend.accounts.schemas import NewUser
    from pqlab_backend.audit import CONSOLE

    with _archive(data_dir) as session:
        fields = {"name": name, "role": role, "password": options.secret("Password", confirm=True)}
        added = users.add(session, CONSOLE, options.validated(NewUser, fields))
    click.echo(f"Added {added.name} as {added.role}.")


@user.command("reset-password")
@click.argument("name")
@options.data_dir
def reset_password(name: str, data_dir: Path) -> None:
    """Set a user's password, and end their sessions and tokens."""
    from pqlab_backend.accounts import users
    from pqlab_backend.accounts.schemas import UserChange
    from pqlab_backend.audit import CONSOLE

    with _archive(data_dir) as session:
        if (found := users.named(session, name)) is None:
            raise unknown_name("user", name, [each.name for each in users.everyone(session)])
        fields = {"password": options.secret("New password", confirm=True)}
        users.change(session, CONSOLE, found.id, options.validated(UserChange, fields))
    click.echo(f"{found.name} has a new password{', and is still disabled' * found.disabled}.")


@user.command("list")
@options.data_dir
def list_users(data_dir: Path) -> None:
    """List the accounts."""
    from pqlab.tables import print_table
    from pqlab_backend.accounts import users

    with _archive(data_dir) as session:
        everyone = users.everyone(session)
    rows = [[each.name, each.role, "disabled" if each.disabled else "active"] for each in everyone]
    print_table(("Name", "Role", "State"), (), rows)


@contextmanager
def _archive(data_dir: Path) -> Iterator["Session"]:
    """The server may be running, so this never migrates."""
    from pqlab_backend.archive.opening import database_errors_explained
    from pqlab_backend.kit.db import connect, open_session
    from pqlab_backend.kit.migrate import latest_revision, revision_of
    from pqlab_backend.settings import Settings, embedded_url

    url = Settings.from_environment(data_dir).database_url
    if url == embedded_url(data_dir) and not (data_dir / "pqlab.db").exists():
        raise InputError(f"{data_dir} holds no archive; give the --data-dir that the server uses")
    engine = connect(url)
    with database_errors_explained(engine), open_session(engine) as session:
        if revision_of(session.connection()) != latest_revision():
            raise InputError("start this version's `pqlab serve` once, to migrate the archive")
        yield session
        session.commit()
