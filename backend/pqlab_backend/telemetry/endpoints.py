from fastapi import APIRouter

from pqlab_backend.kit.db import Db, Id
from pqlab_backend.telemetry import service
from pqlab_backend.telemetry.schemas import JobTimeline

router = APIRouter(tags=["measurements"])


@router.get("/runs/{run_id}/timelines")
def list_timelines(session: Db, run_id: Id) -> list[JobTimeline]:
    """Power, temperature and CPU use during each job's latest attempt, thinned for drawing."""
    return service.of_run(session, run_id)
