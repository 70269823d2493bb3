"""`pqlab serve`: the API and a local agent, started and stopped together."""

import asyncio
import fcntl
import ipaddress
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from pqlab.local_agent import LocalAgent
from pqlab_backend.agents.service import LOCAL_AGENT, register
from pqlab_backend.app import create_app
from pqlab_backend.kit.db import open_session
from pqlab_backend.kit.migrate import upgrade
from pqlab_backend.settings import Settings
from pqlab_core.errors import InputError, quoted
from pqlab_workers.agent.enrolment import Enrolment
from pqlab_workers.libraries.registry import libraries
from pqlab_workers.settings import load_settings


def serve_until_stopped(host: str, port: int, data_dir: Path) -> None:
    logging.basicConfig(format="pqlab: %(message)s")
    libraries(load_settings())  # A mistake there is reported now, not by a restarting agent.
    with _listen(host, port) as listener, _only_server_of(data_dir):
        address, port = listener.getsockname()[:2]
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        app = create_app(Settings.from_environment(data_dir))
        upgrade(app.state.engine)
        agent = LocalAgent(_enrol_local_agent(app, url))
        agent.start()
        print(f"pqlab is at {url} (data in {data_dir}). Ctrl-C stops it.", flush=True)
        try:
            with suppress(KeyboardInterrupt):
                _Server(app, agent).run([listener])
        finally:
            agent.stop()


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI, agent: LocalAgent) -> None:
        super().__init__(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3))
        self._agent = agent

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # The agent goes first, while the API can still take its last results.
        await asyncio.to_thread(self._agent.stop)
        await super().shutdown(sockets)


def _enrol_local_agent(app: FastAPI, url: str) -> Enrolment:
    settings: Settings = app.state.settings
    with open_session(app.state.engine) as session:
        agent, token = register(session, LOCAL_AGENT)
    app.state.dispatcher.prepare_queue(agent.id)
    return Enrolment(
        server_url=url,
        agent_id=agent.id,
        token=token,
        broker_url=settings.broker_url,
        state_dir=settings.data_dir / "agent",
    )


def _listen(host: str, port: int) -> socket.socket:
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        address = None
    if address is None or not address.is_loopback:
        raise InputError(
            f"--host {quoted(host)} is not a loopback address; without accounts, pqlab listens "
            "on loopback only"
        )
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        listener = socket.create_server((str(address), port), family=family)
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise InputError(f"cannot listen on {host}:{port}: {reason}; try another --port") from None
    # Accepted sockets inherit it. Without it, every reply on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _only_server_of(data_dir: Path) -> Iterator[None]:
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (data_dir / "server.lock").open("w")
    except OSError as error:
        raise InputError(f"cannot use the data folder {data_dir}: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another `pqlab serve` is using {data_dir}") from None
        yield
