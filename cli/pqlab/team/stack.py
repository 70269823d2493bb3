"""The services of docker-compose.yml, as plain processes."""

import os
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
from pydantic import Field, field_validator

from pqlab import certificates
from pqlab.archive import move_archive
from pqlab.team import files
from pqlab.team.postgres import Cluster
from pqlab_core.addresses import host_and_port, is_loopback
from pqlab_core.environment import Environment
from pqlab_core.errors import InputError
from pqlab_core.protocol import REVOKED_EXIT_CODE
from pqlab_workers.files import sole_user
from pqlab_workers.https import server_client

_START_SECONDS = 600
_STOP_SECONDS = 15
_LONGEST_PAUSE_SECONDS = 30
_PQLAB = [sys.executable, "-P", "-m", "pqlab"]


class _RedisEnvironment(Environment):
    redis_server: str | None = Field(default=None, description="a program that can be run")

    @field_validator("redis_server")
    @classmethod
    def _can_be_run(cls, program: str | None) -> str | None:
        if program and not shutil.which(program):
            raise ValueError("no such program")
        return program


def find_redis() -> str | None:
    return _RedisEnvironment.read().redis_server or shutil.which("redis-server")


def free_port(host: str = "127.0.0.1", wanted: int = 0) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, wanted), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        where = host_and_port(host, wanted)
        raise InputError(f"cannot listen on {where}: {error.strerror}") from None


def run_stack(
    folder: Path,
    host: str,
    port: int,
    redis_port: int,
    url: str | None,
    move_from: Path | None,
    workers: int,
) -> None:
    """Until a signal. A service that ends is restarted. They stop in the reverse of their order."""
    if (redis_server := find_redis()) is None:
        raise InputError(
            "Redis is missing: run `sudo apt install redis-server` or `brew install redis`, "
            "or set PQLAB_REDIS_SERVER"
        )
    port, redis_port, database_port = (
        free_port(host, port),
        free_port(host, redis_port),
        free_port(),
    )
    inside = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    public_host = host if host == inside or is_loopback(host) else socket.gethostname()
    addresses = files.Addresses(
        public_url=url or f"https://{host_and_port(public_host, port)}",
        public_redis_port=redis_port,
        postgres=f"127.0.0.1:{database_port}",
        redis=host_and_port(inside, redis_port),
        redis_bind=host,
        names=certificates.own_names(),
    )
    cluster = Cluster(folder / "postgres-data", database_port)
    server, invitation = folder / "server", folder / "invitation"
    api_url = f"https://{host_and_port(inside, port)}"
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    # PostgreSQL's own user must get through to its folder.
    folder.mkdir(mode=0o711, parents=True, exist_ok=True)
    with suppress(KeyboardInterrupt), sole_user(folder, "pqlab team up"), _Services() as services:
        files.prepare(folder, addresses)
        cluster.create((folder / "postgres/password").read_text())
        postgres = partial(cluster.start, start_new_session=True)
        services.add(_Service("PostgreSQL", postgres), cluster.is_ready)
        if move_from:
            print(
                move_archive(move_from, (server / "database-url").read_text(), server), flush=True
            )
            files.prepare(folder, addresses)  # Certificates from the CA that came with it.
        redis = partial(_start, redis_server, folder / "redis/redis.conf")
        services.add(
            _Service("Redis", redis),
            lambda: _accepts_tls(inside, redis_port, server / "tls/ca.pem"),
        )
        api = partial(
            _start,
            *(*_PQLAB, "serve", "--host", host, "--port", str(port), "--data-dir", server),
            *("--url", addresses.public_url, "--ca-file", server / "tls/ca.pem"),
            *("--tls-cert", server / "tls/server.pem", "--tls-key", server / "tls/server.key"),
            *("--no-agent", "--agent-invitation", invitation / "token"),
            *("--workers", workers),
        )
        services.add(_Service("The API", api), lambda: _is_healthy(api_url, invitation / "ca.pem"))
        agent_command = (
            *(*_PQLAB, "agent", "run", "--home", folder / "agent", "--server", api_url),
            *("--invitation-file", invitation / "token", "--ca-file", invitation / "ca.pem"),
            *("--broker", f"rediss://{addresses.redis}/0"),
        )
        services.add(_Service("The agent", partial(_start, *agent_command), REVOKED_EXIT_CODE))
        services.keep_running()


@dataclass
class _Service:
    name: str
    start: Callable[[], "subprocess.Popen[bytes]"]
    # It stays down after this exit code.
    final_code: int | None = None

    def __post_init__(self) -> None:
        self.process, self._started, self._pause = self.start(), time.monotonic(), 1.0
        self._due: float | None = None

    def restart_if_ended(self) -> None:
        """One that keeps ending waits longer each time."""
        if (code := self.process.poll()) is None or code == self.final_code:
            return
        if self._due is None:
            is_soon = time.monotonic() - self._started < _LONGEST_PAUSE_SECONDS
            self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS) if is_soon else 1
            self._due = time.monotonic() + self._pause
            said = f"{self.name} ended with code {code}; restarting it in {self._pause:.0f} s"
            print(f"pqlab team: {said}", file=sys.stderr, flush=True)
        elif time.monotonic() >= self._due:
            self.process, self._started, self._due = self.start(), time.monotonic(), None


class _Services(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._added: list[_Service] = []

    def add(self, service: _Service, ready: Callable[[], bool] = lambda: True) -> None:
        """One that cannot start at all ends the stack."""
        self.callback(lambda: _stop(service.process))
        deadline = time.monotonic() + _START_SECONDS
        while not ready():
            if time.monotonic() > deadline:
                raise OSError(f"{service.name} did not start in {_START_SECONDS} s")
            self._watch(0.1)
            if (code := service.process.poll()) is not None:
                raise OSError(f"{service.name} ended with code {code}; its messages are above")
        self._added.append(service)

    def keep_running(self) -> None:
        while True:
            self._watch(0.5)

    def _watch(self, seconds: float) -> None:
        time.sleep(seconds)
        for service in self._added:
            service.restart_if_ended()


def _start(*command: object) -> "subprocess.Popen[bytes]":
    # The stack's own files name the database and the broker. Its own session keeps Ctrl-C for us.
    ours = ("PQLAB_DATABASE_URL", "PQLAB_BROKER_URL", "PQLAB_AGENT_BROKER_URL")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    return subprocess.Popen(list(map(str, command)), env=environment, start_new_session=True)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
        process.wait(_STOP_SECONDS)
    process.kill()
    process.wait()


def _accepts_tls(host: str, port: int, ca_file: Path) -> bool:
    """Redis logs an error for a connection that closes before its handshake."""
    context = ssl.create_default_context(cafile=ca_file)
    context.check_hostname = False
    with (
        suppress(OSError),
        socket.create_connection((host, port), timeout=5) as connection,
        context.wrap_socket(connection) as tls,
    ):
        tls.sendall(b"PING\r\n")
        return bool(tls.recv(100))
    return False


def _is_healthy(url: str, ca_file: Path) -> bool:
    with suppress(httpx.HTTPError), server_client(url, None, ca_file.read_text()) as client:
        return client.get("/api/health").is_success
    return False
