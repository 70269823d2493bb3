from fastapi import APIRouter

from pqlab_backend.agents.auth import CallingAgent
from pqlab_backend.kit.db import Db, Id
from pqlab_backend.telemetry import service
from pqlab_core.telemetry.timeline import TimelineChunk

router = APIRouter(prefix="/agent", tags=["for agents"])


@router.post("/jobs/{job_id}/timeline", status_code=204)
def upload_timeline(session: Db, agent: CallingAgent, job_id: Id, body: TimelineChunk) -> None:
    service.store(session, agent, job_id, body)
    session.commit()
