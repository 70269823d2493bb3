from pathlib import Path

import click

from pqlab import options
from pqlab_core.errors import InputError


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The IP address to listen on. On any but loopback, users must sign in, and the server "
    "uses HTTPS unless you give --proxy.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on.",
)
@options.data_dir
@options.address(
    "--url",
    "PQLAB_URL",
    metavar="URL",
    help="The server's public address. Users must then sign in.",
)
@options.proxies
@click.option("--accounts", is_flag=True, help="Require users to sign in, even on loopback.")
@click.option(
    "--https", is_flag=True, help="Serve HTTPS with a certificate from the server's own private CA."
)
@click.option(
    "--tls-cert", type=options.FILE, help="Serve HTTPS with this certificate chain (in PEM)."
)
@click.option("--tls-key", type=options.FILE, help="The private key for --tls-cert.")
@click.option(
    "--ca-file",
    type=options.FILE,
    help="The private CA of --tls-cert or of the proxy, which new agents will trust.",
)
@click.option("--no-browser", is_flag=True, help="Do not open the dashboard.")
@click.option(
    "--no-agent",
    is_flag=True,
    help="Do not start the agent `local`, which measures on this machine.",
)
@click.option(
    "--agent-invitation",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write an invitation for the agent `server` to this file, as the team stack does.",
)
@options.workers
@options.log_format
@options.log_level
def serve(
    host: str,
    port: int,
    data_dir: Path,
    url: str | None,
    proxies: tuple[str, ...],
    accounts: bool,
    https: bool,
    tls_cert: Path | None,
    tls_key: Path | None,
    ca_file: Path | None,
    no_browser: bool,
    no_agent: bool,
    agent_invitation: Path | None,
    workers: int,
    log_format: str,
    log_level: str,
) -> None:
    """Serve the dashboard and the API, with a local agent."""
    if bool(tls_cert) != bool(tls_key):
        raise InputError("give --tls-cert and --tls-key together")
    if https and (tls_cert or ca_file):
        raise InputError("--https makes its own certificates, so give no --tls-cert or --ca-file")

    from pqlab.certificates import TlsFiles
    from pqlab.listener import ListenOptions, proxy_networks
    from pqlab.server import serve_until_stopped
    from pqlab_workers.logs import start_logging

    start_logging("pqlab", log_format, log_level)
    given_tls = TlsFiles(tls_cert, tls_key, ca_file) if tls_cert and tls_key else None
    networks = proxy_networks(options.names(proxies))
    listen = ListenOptions(
        host, port, url or None, https, given_tls, ca_file, networks, not no_browser
    )
    serve_until_stopped(listen, data_dir, accounts, not no_agent, agent_invitation, workers)
