"""Which agent is calling."""

from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import select

from pqlab_backend.agents.models import Agent
from pqlab_backend.kit.db import Db
from pqlab_backend.kit.errors import UnauthorizedError
from pqlab_backend.kit.tokens import token_hash

_bearer = HTTPBearer(auto_error=False, scheme_name="AgentToken")


def _calling_agent(
    session: Db, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Agent:
    hashed = token_hash(given.credentials) if given else ""
    agent = session.scalar(select(Agent).where(Agent.token_hash == hashed))
    if agent is None:
        raise UnauthorizedError("this route needs an enrolled agent's token")
    return agent


CallingAgent = Annotated[Agent, Depends(_calling_agent)]
