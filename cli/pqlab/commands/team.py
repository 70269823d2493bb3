import os
from pathlib import Path

import click

from pqlab import options
from pqlab_core.addresses import origin
from pqlab_core.errors import InputError

_PORT = click.IntRange(0, 65535)


def _default_folder() -> Path:
    import platformdirs

    # Root's home is closed to the user that PostgreSQL runs as.
    is_root = os.geteuid() == 0
    return Path("/var/lib/pqlab-team") if is_root else platformdirs.user_data_path("pqlab-team")


_folder = click.option(
    "--dir",
    "folder",
    type=options.FOLDER,
    default=_default_folder,
    help="The folder for all of the stack's data.  [default: pqlab-team in your user data folder]",
)


@click.group()
def team() -> None:
    """Run a shared server on PostgreSQL and Redis."""


@team.command()
@_folder
@click.option("--host", default="0.0.0.0", show_default=True, help="The IP address to listen on.")
@click.option("--port", type=_PORT, default=8443, show_default=True, help="The HTTPS port.")
@click.option(
    "--redis-port",
    type=_PORT,
    default=6380,
    show_default=True,
    help="The port at which agents reach Redis.",
)
@options.address(
    "--url",
    "PQLAB_URL",
    metavar="URL",
    help="The server's public address.  [default: from its host name]",
)
@click.option(
    "--move-from",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="On the first start, copy the archive from this data folder or backup file.",
)
@options.workers
@options.proxies
def up(
    folder: Path,
    host: str,
    port: int,
    redis_port: int,
    url: str | None,
    move_from: Path | None,
    workers: int,
    proxies: tuple[str, ...],
) -> None:
    """Run PostgreSQL, Redis, the API and an agent until Ctrl-C.

    The server uses HTTPS and accounts. It needs no containers.
    """
    from pqlab.listener import proxy_networks
    from pqlab.team.stack import run_stack

    # Checked now, not after the databases have started. The API reads it from there.
    os.environ["PQLAB_PROXY"] = ",".join(proxy_networks(options.names(proxies)))
    run_stack(folder, host, port, redis_port, _https(url) if url else None, move_from, workers)


@team.command()
@_folder
@options.address(
    "--url", "PQLAB_URL", required=True, metavar="URL", help="The server's public address."
)
@click.option(
    "--public-redis-port",
    type=_PORT,
    default=6380,
    show_default=True,
    help="The port at which agents reach Redis.",
)
@click.option(
    "--postgres", metavar="HOST:PORT", required=True, help="Where the API reaches PostgreSQL."
)
@click.option("--redis", metavar="HOST:PORT", required=True, help="Where the API reaches Redis.")
@click.option(
    "--redis-bind",
    default="0.0.0.0",
    show_default=True,
    help="The IP address that Redis listens on.",
)
@click.option("--name", "names", multiple=True, help="Another host name to put in the certificate.")
def prepare(
    folder: Path,
    url: str,
    public_redis_port: int,
    postgres: str,
    redis: str,
    redis_bind: str,
    names: tuple[str, ...],
) -> None:
    """Write the secrets and settings that Docker Compose needs."""
    from pqlab.team import files

    for name, address in (("--postgres", postgres), ("--redis", redis)):
        if not address.rpartition(":")[2].isdecimal():
            raise InputError(f"{name} must be HOST:PORT")
    addresses = files.Addresses(
        _https(url), public_redis_port, postgres, redis, redis_bind, ["localhost", *names]
    )
    files.prepare(folder, addresses)


def _https(url: str) -> str:
    if not (address := origin(url)).startswith("https:"):
        raise InputError("the team stack serves HTTPS, so its URL starts with https://")
    return address
