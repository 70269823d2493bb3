"""The commands of docker-compose.yml as plain processes, on private loopback ports."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from pqlab.team.stack import find_redis, free_port
from pqlab_workers.https import server_client
from tests.support.people import PASSWORD
from tests.support.postgres import Postgres
from tests.support.processes import PQLAB, wait_for
from tests.support.server import Api

COMPOSE_FILE = Path(__file__).resolve().parents[2] / "docker-compose.yml"
LEASE_SECONDS = 5


def compose_commands(**variables):
    text = re.sub(
        r"\$\{(\w+):-([^}]*)\}",
        lambda match: str(variables.get(match[1], match[2])),
        COMPOSE_FILE.read_text(),
    )
    service = r"^  (\w+):\n(?:    .*\n)*?    command: (?:>-\n)?(.*\n(?:      .*\n)*)"
    return {name: words.split() for name, words in re.findall(service, text, re.MULTILINE)}


class Stack(Api):
    def __init__(self, folder):
        self.folder, self.processes, self.secrets = folder, {}, [PASSWORD]
        self.port, self.redis_port, self.postgres_port = free_port(), free_port(), free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.ca_file = folder / "invitation/ca.pem"
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("PQLAB_")},
            "PQLAB_LEASE_SECONDS": str(LEASE_SECONDS),
            "PQLAB_LOCK_FILE": str(folder / "measuring.lock"),
            "PQLAB_REVOCATION_LOG": str(folder / "revocations.jsonl"),
            "PQLAB_AGENT_CONFIG": str(folder / "agent.toml"),
        }
        if not find_redis():
            pytest.fail("Redis is missing: run `make test`, or set PQLAB_REDIS_SERVER")
        here = {
            "/var/lib/pqlab": str(folder),
            "postgres:5432": f"127.0.0.1:{self.postgres_port}",
            "redis:6379": f"127.0.0.1:{self.redis_port}",
            "api:8443": f"127.0.0.1:{self.port}",
            "0.0.0.0": "127.0.0.1",
            "^8443$": str(self.port),
            "^pqlab$": PQLAB,
            "^redis-server$": find_redis(),
        }
        self.commands = compose_commands(PQLAB_URL=self.url, PQLAB_REDIS_PORT=self.redis_port)
        for words in self.commands.values():
            for pattern, local in here.items():
                words[:] = [re.sub(pattern, local, word) for word in words]

    def __enter__(self):
        subprocess.run(self.commands["prepare"], check=True, env=self.environment)
        password = (self.folder / "postgres/password").read_text()
        self.secrets += [password, (self.folder / "server/redis-password").read_text()]
        self.postgres = Postgres(self.folder, password, self.postgres_port)
        self.api = server_client(f"{self.url}/api", None, self.ca_file.read_text())
        try:
            self.postgres.start()
            self.start("redis")
            self.start_api()
            self.secrets.append((self.folder / "invitation/token").read_text())
            self.start("agent")
            self._make_the_first_admin()
            self.wait_until_online("server")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.api.close()
        for name in reversed(list(self.processes)):
            self.kill(name)
            print(f"--- {name}\n{self.log(name)}")
        self.postgres.stop()

    def start(self, name):
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                self.commands[name], stdout=log, stderr=log, env=self.environment, cwd=self.folder
            )

    def start_api(self):
        self.start("api")
        wait_for(self.is_healthy)

    def kill(self, name, number=signal.SIGKILL):
        process = self.processes.pop(name)
        process.send_signal(number)
        return process.wait(30)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def is_healthy(self):
        with suppress(httpx.HTTPError):
            return self.api.get("/health").is_success
        time.sleep(0.2)
        return False

    def add_agent(self, name, *arguments, url=None, **invitation):
        token_file = self.folder / f"{name}.invitation"
        token_file.write_text(self.invite(name, **invitation)["token"])
        self.secrets.append(token_file.read_text())
        self.commands[name] = [
            *(PQLAB, "agent", "run", "--home", self.folder / name, "--ca-file", self.ca_file),
            *("--server", url or self.url, "--invitation-file", token_file, *arguments),
        ]
        self.start(name)
        self.wait_until_online(name)

    def wait_until_online(self, name):
        wait_for(lambda: self.agent(name).get("state") == "online")

    def enrolment(self, home):
        return json.loads((self.folder / home / "enrolment.json").read_text())

    def _make_the_first_admin(self):
        token = re.search(r"pqlab_setup_\S+", self.log("api"))[0]
        body = {"token": token, "name": "admin", "password": PASSWORD}
        identity = self.api.post("/auth/setup", json=body).raise_for_status().json()
        self.api.headers["X-CSRF-Token"] = identity["csrf_token"]
        self.secrets.append(self.api.cookies["pqlab_session"])
