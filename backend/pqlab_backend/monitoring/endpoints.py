from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse

from pqlab_backend.kit.configured import Configured
from pqlab_backend.kit.db import Db
from pqlab_backend.monitoring import metrics
from pqlab_backend.monitoring.watch import Watch
from pqlab_core.upkeep import UpkeepWarning

router = APIRouter(tags=["service"])


@router.get("/warnings")
def list_warnings(request: Request) -> list[UpkeepWarning]:
    """Disks, certificates and uploads that need an operator, the most urgent first."""
    watch: Watch = request.app.state.watch
    return watch.warnings()


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(request: Request, session: Db, settings: Configured) -> PlainTextResponse:
    """In Prometheus's text format."""
    state = request.app.state
    text = metrics.scrape(session, state.traffic, state.watch, settings.broker_url)
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")
