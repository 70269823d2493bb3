from datetime import datetime

from pydantic import Field

from pqlab_backend.agents.schemas import MAX_LABELS
from pqlab_backend.jobs.models import JobStatus
from pqlab_core.host import Host
from pqlab_core.imports.origin import ImportedFile
from pqlab_core.model import Name, Record, Request
from pqlab_core.workloads import Spec

MAX_AGENTS_PER_RUN = 200


class RunRequest(Request):
    spec: Spec
    agents: list[Name] = Field(
        default=[],
        max_length=MAX_AGENTS_PER_RUN,
        description="With no labels either: the only agent there is.",
    )
    labels: list[Name] = Field(
        default=[], max_length=MAX_LABELS, description="Also every agent that has all of these."
    )
    server_agent: Name | None = Field(
        default=None, description="For a two-agent spec: the one that the others connect to."
    )
    title: Name | None = None


class RowCounts(Record):
    ok: int = 0
    failed: int = 0
    unsupported: int = 0


class JobView(Record):
    id: int
    agent: str | None = Field(description="Null for an import.")
    agent_online: bool
    machine: str | None
    role: str
    group: int | None = Field(description="A client and its server have the same number.")
    status: JobStatus
    attempt: int
    cancel_requested: bool
    progress: float
    message: str | None
    waiting_reason: str | None = Field(description="Why a queued job cannot start yet.")
    error: str | None
    woken_by: str | None
    started_at: datetime | None
    finished_at: datetime | None
    host: Host | None
    rows: RowCounts
    imported: ImportedFile | None
    samples_expired: bool = Field(description="Raw samples of its rows have been deleted for age.")


class RunView(Record):
    id: int
    title: str
    status: JobStatus
    spec: Spec
    created_by: str | None
    created_at: datetime
    resumable: bool = Field(description="It has ended, with cells still to measure.")
    jobs: list[JobView]


class RunPage(Record):
    runs: list[RunView] = Field(description="Newest first.")
    next_before: int | None = Field(description="Pass as `before` for the next page.")
