from pathlib import Path

import click

from pqlab import options


@click.group()
def archive() -> None:
    """Back up, restore or move a server's archive."""


@archive.command()
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="A data folder with an SQLite archive, or a backup file.  [default: --data-dir]",
)
@click.option(
    "--to",
    "target",
    metavar="URL",
    help="The database to copy into.  [default: PQLAB_DATABASE_URL]",
)
@options.data_dir
def move(source: Path | None, target: str | None, data_dir: Path) -> None:
    """Copy an SQLite archive into an empty PostgreSQL database."""
    from pqlab.archive import move_archive
    from pqlab_backend.settings import Settings

    url = target or Settings.from_environment(data_dir).database_url
    # With --to, the data folder may be that of another server.
    click.echo(move_archive(source or data_dir, url, None if target else data_dir))


@archive.command()
@click.argument("file", type=click.Path(dir_okay=False, resolve_path=True, path_type=Path))
@options.data_dir
def backup(file: Path, data_dir: Path) -> None:
    """Back up the archive and the server's secrets to a new FILE.

    The server may keep running. The file includes the private CA's key, so keep it secret.
    """
    from pqlab.archive import back_up_archive

    click.echo(back_up_archive(data_dir, file))


@archive.command()
@click.argument("file", type=options.FILE)
@options.data_dir
def restore(file: Path, data_dir: Path) -> None:
    """Restore the backup FILE into a new data folder.

    If PQLAB_DATABASE_URL is set, the archive goes into that database, which must be empty.
    Access that was revoked after the backup stays revoked. On another machine, first copy the old
    server's revocation log, and give its path in PQLAB_REVOCATION_LOG.
    """
    from pqlab.archive import restore_archive

    click.echo(restore_archive(file, data_dir))


@archive.command()
@click.option(
    "--older-than",
    "days",
    type=click.IntRange(1, 36_500),
    metavar="DAYS",
    required=True,
    help="Delete the samples that are older than this many days.",
)
@click.option("--dry-run", is_flag=True, help="Count the rows, and delete nothing.")
@options.data_dir
def expire(days: int, dry_run: bool, data_dir: Path) -> None:
    """Permanently delete old raw samples.

    Their rows keep their statistics. A server does this every hour if PQLAB_KEEP_SAMPLES_DAYS is
    set.
    """
    from pqlab.archive import archive_session
    from pqlab_backend.archive import expiry
    from pqlab_backend.audit import CONSOLE

    with archive_session(data_dir) as session:
        count = (
            expiry.count_due(session, days) if dry_run else expiry.expire(session, CONSOLE, days)
        )
    click.echo(f"{'Would delete' if dry_run else 'Deleted'} the raw samples of {count:,} rows.")
