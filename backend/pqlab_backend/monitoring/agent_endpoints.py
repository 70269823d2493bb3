from fastapi import APIRouter, Request

from pqlab_backend.agents.auth import CallingAgent
from pqlab_core.upkeep import Vitals

router = APIRouter(prefix="/agent", tags=["for agents"])


@router.post("/vitals", status_code=204)
def report_vitals(request: Request, agent: CallingAgent, body: Vitals) -> None:
    """Replaces the agent's last report."""
    request.app.state.watch.note_vitals(agent.name, body)
