"""`pqlab serve`: the API and the processes beside it, started and stopped together."""

import signal
import socket
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from fastapi import FastAPI

from pqlab import owner_files, replicas
from pqlab.announcement import announced
from pqlab.api_process import api_children, serve_api
from pqlab.certificates import TlsFiles
from pqlab.child_process import ChildProcess
from pqlab.listener import ListenOptions, local_url
from pqlab.local_agent import invite_stack_agent, local_agent
from pqlab.options import read_ca
from pqlab_backend.app import create_app
from pqlab_backend.archive.opening import database_errors_explained, serving_archive
from pqlab_backend.settings import Settings
from pqlab_workers.libraries.registry import libraries
from pqlab_workers.settings import load_settings


def serve_until_stopped(
    listen: ListenOptions,
    data_dir: Path,
    accounts: bool,
    with_agent: bool,
    invitation_file: Path | None,
    workers: int,
) -> None:
    if with_agent:
        libraries(load_settings())  # A mistake there is reported now, not by a restarting agent.
    settings = Settings.from_environment(
        data_dir,
        shared=listen.shared,
        public_url=listen.public_url,
        proxies=listen.proxies,
        accounts=accounts,
        workers=workers,
    )
    with listen.bind() as listener, replicas.data_folder(settings), ExitStack() as held:
        with replicas.starting_alone(data_dir):
            tls = listen.tls(data_dir)
            url = local_url(listener, tls)
            ca_file = tls.ca if tls else listen.ca_file
            settings = replace(
                settings,
                ca_pem=read_ca(ca_file),
                proxy_secret=owner_files.proxy_secret(data_dir) if listen.proxies else None,
                certificate_pem=tls.certificate.read_text("ascii", "ignore") if tls else None,
            )
            # With several workers this one serves nothing, so what they share goes in `settings`.
            app = create_app(settings)
            held.enter_context(serving_archive(app.state.engine, data_dir))
            companions: list[ChildProcess] = []
            with database_errors_explained(app.state.engine):
                replicas.check_connections(app.state.engine, workers)
                if invitation_file:
                    invite_stack_agent(app, invitation_file)
                if with_agent:
                    held.enter_context(replicas.only_local_agent(app.state.engine))
                    companions.append(local_agent(app, url, tls))
        with suppress(KeyboardInterrupt), announced(app, url, ca_file, listen.browser):
            _run(app, listener, tls, companions)


def _run(
    app: FastAPI, listener: socket.socket, tls: TlsFiles | None, companions: list[ChildProcess]
) -> None:
    """The companions stop first, while the API can still take the agent's last results."""
    settings: Settings = app.state.settings
    api = api_children(settings, listener, tls) if settings.workers > 1 else []
    try:
        for child in (*api, *companions):
            child.start()
        if api:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            while True:
                time.sleep(1)
        serve_api(app, listener, tls, lambda: ChildProcess.stop_all(companions))
    finally:
        try:
            ChildProcess.stop_all(companions)
        finally:
            ChildProcess.stop_all(api)
