"""A real server with accounts, and a second real agent."""

import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.processes import PQLAB, pqlab


@dataclass
class TeamServer:
    url: str
    setup_token: str


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([PQLAB, *arguments], text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(20)
            finally:
                process.kill()


@contextmanager
def team_server(data_dir):
    arguments = ("serve", "--accounts", "--port", "0", "--data-dir", data_dir)
    with running(*arguments, stdout=subprocess.PIPE) as process:
        url = re.search(r"http://\S+", process.stdout.readline())[0]
        token_line = next(line for line in process.stdout if "set-up token" in line)
        yield TeamServer(url, token_line.split()[-1])


def enrol(url, home, token):
    done = pqlab("agent", "enrol", "--server", url, "--home", home, input=token)
    assert done.returncode == 0, done.stderr
