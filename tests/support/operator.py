"""Starts servers and agents from a terminal, as their operator would."""

import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from pqlab_workers.https import server_client
from tests.support.people import PASSWORD
from tests.support.server import Api


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def first_admin(process):
    """Follows what the server prints."""
    printed = ""
    while "pqlab_setup_" not in printed:
        printed += (line := process.stdout.readline())
        assert line, printed
    url, ca_file = re.search(r"is at (\S+).*\n.*its CA: (\S+),", printed).groups()
    server = Api()
    server.url, server.ca_file = url, ca_file
    server.api = server_client(f"{url}/api", None, Path(ca_file).read_text())
    body = {"token": printed.split()[-1], "name": "admin", "password": PASSWORD}
    identity = server.api.post("/auth/setup", json=body).raise_for_status().json()
    server.api.headers["X-CSRF-Token"] = identity["csrf_token"]
    return server
