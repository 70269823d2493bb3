"""Assembles the FastAPI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from fastapi import FastAPI
from fastapi.middleware.gzip import GZipMiddleware

from pqlab_backend.archive.expiry import expiring
from pqlab_backend.body_gate import BodyGate
from pqlab_backend.dashboard import Dashboard
from pqlab_backend.kit.db import UPLOAD_CONNECTIONS, connect, request_connections
from pqlab_backend.kit.errors import install_handlers
from pqlab_backend.kit.guard import RequestGuard
from pqlab_backend.kit.proxies import ProxyHeaders
from pqlab_backend.monitoring.health import HealthMonitor
from pqlab_backend.monitoring.job_events import log_job_events
from pqlab_backend.monitoring.metrics import RequestMetrics
from pqlab_backend.monitoring.requests import RequestObserver
from pqlab_backend.monitoring.shared import SharedState
from pqlab_backend.monitoring.watching import watching
from pqlab_backend.routes import api_router
from pqlab_backend.runs.deletion import purging
from pqlab_backend.scheduler.dispatch import Dispatcher
from pqlab_backend.scheduler.reconciler import reconciling
from pqlab_backend.settings import Settings
from pqlab_backend.tasks.pool import TaskPool
from pqlab_core import __version__


def create_app(settings: Settings) -> FastAPI:
    """Opens nothing until it is served. The database must be migrated by then."""
    app = FastAPI(
        title="pqlab",
        version=__version__,
        openapi_url="/api/openapi.json",
        # Both pages load their scripts from other sites.
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    open_state(app, settings)
    app.include_router(api_router())
    app.mount("/", Dashboard())
    install_handlers(app)
    app.add_middleware(GZipMiddleware, compresslevel=4)
    app.add_middleware(BodyGate, handlers=app.exception_handlers)
    app.add_middleware(RequestGuard, settings=settings)
    if settings.proxies:
        app.add_middleware(ProxyHeaders, settings=settings)
    app.add_middleware(RequestObserver)
    log_job_events()
    return app


def open_state(app: FastAPI, settings: Settings) -> None:
    app.state.settings = settings
    app.state.engine = connect(settings.database_url, settings.workers)
    app.state.connection_slots = asyncio.Semaphore(request_connections(settings.workers))
    app.state.upload_slots = asyncio.Semaphore(UPLOAD_CONNECTIONS)
    app.state.tasks = TaskPool(settings)
    app.state.dispatcher = Dispatcher(settings.broker_url)
    app.state.known_agents = {}
    app.state.large_bodies = {}
    app.state.request_metrics = RequestMetrics()
    app.state.shared = SharedState(settings.broker_url)
    app.state.health = HealthMonitor(settings, app.state.shared)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    lease = timedelta(seconds=app.state.settings.lease_seconds)
    with (
        reconciling(app.state.engine, app.state.dispatcher, lease),
        expiring(app.state.engine, app.state.settings.keep_samples_days),
        purging(app.state.engine),
        watching(app.state.health, app.state.shared, app.state.request_metrics),
        app.state.tasks.running(),
    ):
        yield
    app.state.dispatcher.close()
    app.state.shared.close()
    app.state.engine.dispose()
