from typing import Annotated

from fastapi import APIRouter, Query

from pqlab_backend.compare import service
from pqlab_backend.compare.schemas import CompareQuery, MeasuredContender
from pqlab_backend.kit.db import MAX_ID, Db
from pqlab_core.compare.result import Comparison

router = APIRouter(prefix="/compare", tags=["compare"])


@router.get("")
def compare(session: Db, query: Annotated[CompareQuery, Query()]) -> Comparison:
    return service.comparison(session, query)


@router.get("/contenders")
def list_contenders(
    session: Db, run: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None
) -> list[MeasuredContender]:
    """Everything that has a time, in the archive or in one run."""
    return service.measured_contenders(session, run)
