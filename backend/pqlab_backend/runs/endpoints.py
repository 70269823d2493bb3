from typing import Annotated

from fastapi import APIRouter, Query

from pqlab_backend.accounts.access import Calling
from pqlab_backend.jobs.dispatch import Dispatch
from pqlab_backend.kit.db import MAX_ID, Db, Id
from pqlab_backend.runs import service, views
from pqlab_backend.runs.schemas import RunPage, RunRequest, RunView

router = APIRouter(prefix="/runs", tags=["runs"])
MAX_PAGE_SIZE = 200


@router.post("", status_code=201)
def submit_run(session: Db, caller: Calling, dispatcher: Dispatch, body: RunRequest) -> RunView:
    run = service.submit(session, caller, body)
    dispatcher.wake(run.jobs)
    return views.get_run(session, run.id)


@router.get("")
def list_runs(
    session: Db,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)] = 50,
    before: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None,
) -> RunPage:
    return views.list_runs(session, limit, before)


@router.get("/{run_id}")
def get_run(session: Db, run_id: Id) -> RunView:
    return views.get_run(session, run_id)


@router.post("/{run_id}/cancel")
def cancel_run(session: Db, caller: Calling, run_id: Id) -> RunView:
    """Stops the run's jobs. The repetitions that they finished are kept."""
    service.cancel(session, caller, run_id)
    return views.get_run(session, run_id)


@router.post("/{run_id}/resume")
def resume_run(session: Db, caller: Calling, dispatcher: Dispatch, run_id: Id) -> RunView:
    """Measures the cells that an ended run left, with a fresh time budget."""
    dispatcher.wake(service.resume(session, caller, run_id))
    return views.get_run(session, run_id)
