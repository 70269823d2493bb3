"""Assembles the FastAPI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Literal

from fastapi import APIRouter, FastAPI
from fastapi.middleware.gzip import GZipMiddleware
from sqlalchemy import select

from pqlab_backend.agents import endpoints as agents
from pqlab_backend.catalog import endpoints as catalog
from pqlab_backend.compare import endpoints as compare
from pqlab_backend.dashboard import Dashboard
from pqlab_backend.jobs import endpoints as jobs
from pqlab_backend.jobs.dispatch import Dispatcher
from pqlab_backend.jobs.reconciler import reconciling
from pqlab_backend.kit.db import Db, connect
from pqlab_backend.kit.errors import Problem, install_handlers
from pqlab_backend.kit.guard import Guard
from pqlab_backend.measurements import endpoints as measurements
from pqlab_backend.runs import endpoints as runs
from pqlab_backend.settings import Settings
from pqlab_core import __version__
from pqlab_core.model import Record


class Health(Record):
    status: Literal["ok"] = "ok"
    version: str = __version__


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
    app.state.settings = settings
    app.state.engine = connect(settings.database_url)
    app.state.dispatcher = Dispatcher(settings.broker_url)

    api = APIRouter(prefix="/api", responses={"4XX": {"model": Problem, "description": "Refused"}})
    api.add_api_route("/health", health, tags=["service"])
    for domain in (catalog, agents, runs, measurements, compare, jobs):
        api.include_router(domain.router)
    app.include_router(api)
    app.mount("/", Dashboard())
    install_handlers(app)
    app.add_middleware(GZipMiddleware, compresslevel=4)
    app.add_middleware(Guard)
    return app


def health(session: Db) -> Health:
    session.execute(select(1))
    return Health()


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with reconciling(app.state.engine, timedelta(seconds=app.state.settings.lease_seconds)):
        yield
    app.state.dispatcher.close()
    app.state.engine.dispose()
