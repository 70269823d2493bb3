from datetime import datetime

from pydantic import Field

from pqlab_backend.jobs.models import JobStatus
from pqlab_core.host import Host
from pqlab_core.model import Name, Record, Request
from pqlab_core.workloads import Spec

MAX_AGENTS_PER_RUN = 200


class RunRequest(Request):
    spec: Spec
    agents: list[Name] = Field(
        default=[], max_length=MAX_AGENTS_PER_RUN, description="Empty: the only agent there is."
    )
    title: Name | None = None


class RowCounts(Record):
    ok: int = 0
    failed: int = 0
    unsupported: int = 0


class JobView(Record):
    id: int
    agent: str
    agent_online: bool
    machine: str | None
    role: str
    status: JobStatus
    attempt: int
    cancel_requested: bool
    progress: float
    message: str | None
    error: str | None
    woken_by: str | None
    started_at: datetime | None
    finished_at: datetime | None
    host: Host | None
    rows: RowCounts


class RunView(Record):
    id: int
    title: str
    status: JobStatus
    spec: Spec
    created_at: datetime
    jobs: list[JobView]


class RunPage(Record):
    runs: list[RunView] = Field(description="Newest first.")
    next_before: int | None = Field(description="Pass as `before` for the next page.")
