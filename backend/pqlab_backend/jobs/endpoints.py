"""The routes that agents call, each with its own token."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Request

from pqlab_backend.agents.auth import CallingAgent
from pqlab_backend.agents.service import record_hello
from pqlab_backend.jobs import service
from pqlab_backend.kit.db import Db, Id
from pqlab_core.protocol import Claim, ClaimRequest, Finish, Heartbeat, Hello, Orders, Upload

router = APIRouter(prefix="/agent", tags=["for agents"])


def _lease(request: Request) -> timedelta:
    return timedelta(seconds=request.app.state.settings.lease_seconds)


Lease = Annotated[timedelta, Depends(_lease)]


@router.post("/hello", status_code=204)
def hello(session: Db, agent: CallingAgent, body: Hello) -> None:
    service.release_jobs_of(session, agent)
    record_hello(session, agent, body)
    session.commit()


@router.post("/heartbeat")
def heartbeat(session: Db, agent: CallingAgent, lease: Lease, body: Heartbeat) -> Orders:
    orders = service.heartbeat(session, agent, body, lease)
    session.commit()
    return orders


@router.post("/jobs/{job_id}/claim")
def claim(session: Db, agent: CallingAgent, lease: Lease, job_id: Id, body: ClaimRequest) -> Claim:
    claimed = service.claim(session, agent, job_id, body, lease)
    session.commit()
    return claimed


@router.post("/jobs/{job_id}/measurements", status_code=204)
def upload(session: Db, agent: CallingAgent, job_id: Id, body: Upload) -> None:
    service.upload(session, agent, job_id, body)
    session.commit()


@router.post("/jobs/{job_id}/finish", status_code=204)
def finish(session: Db, agent: CallingAgent, job_id: Id, body: Finish) -> None:
    service.finish(session, agent, job_id, body)
    session.commit()
