from pathlib import Path

import click

from pqlab import options


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="A loopback address.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@options.data_dir
def serve(host: str, port: int, data_dir: Path) -> None:
    """Serve the dashboard and the API, with an agent on this machine."""
    from pqlab.server import serve_until_stopped

    serve_until_stopped(host, port, data_dir)
