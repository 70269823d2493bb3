import shutil
import signal
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg

from pqlab.team.postgres import Cluster
from pqlab.team.stack import free_port
from tests.support.processes import wait_for


@contextmanager
def folder_open_to_postgres():
    """As root, PostgreSQL runs as another user, who cannot enter pytest's own folders."""
    folder = Path(tempfile.mkdtemp(prefix="pqlab-test-"))
    folder.chmod(0o711)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


class Postgres:
    """A real server on a private loopback port."""

    def __init__(self, folder, password="not-a-secret", port=None):
        self.port, self.password = port or free_port(), password
        self._cluster = Cluster(folder / "postgres-data", self.port)
        self._cluster.create(password)
        # These tests kill processes, not the machine.
        with (folder / "postgres-data/postgresql.conf").open("a") as settings:
            settings.write("fsync = off\n")
        self._numbers = count()

    def start(self):
        self.process = self._cluster.start()
        wait_for(self._cluster.is_ready)

    def stop(self, number=signal.SIGINT):
        self.process.send_signal(number)
        self.process.wait(30)

    def url(self, database="postgres"):
        return f"postgresql://pqlab:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self, template="template1"):
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)
