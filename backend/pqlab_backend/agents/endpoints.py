from fastapi import APIRouter

from pqlab_backend.agents import service
from pqlab_backend.agents.schemas import AgentView
from pqlab_backend.kit.db import Db

router = APIRouter(tags=["agents"])


@router.get("/agents")
def list_agents(session: Db) -> list[AgentView]:
    return service.list_agents(session)
