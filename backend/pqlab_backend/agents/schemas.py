import re
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from pqlab_backend.jobs.models import JobStatus
from pqlab_core.capability import Capability
from pqlab_core.errors import InputError, quoted
from pqlab_core.host import Host
from pqlab_core.model import Record, Request
from pqlab_core.protocol import Implementation

MAX_LABELS = 20


def _plain_word(given: str) -> str:
    """Names and labels go into commands, URLs and comma-separated lists."""
    word = given.strip().lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,39}", word):
        raise InputError(f"{quoted(given)} must be up to 40 letters, digits, dots and dashes")
    return word


PlainWord = Annotated[str, AfterValidator(_plain_word)]
Labels = Annotated[
    list[PlainWord], Field(max_length=MAX_LABELS), AfterValidator(lambda given: sorted(set(given)))
]


class QueuedJob(Record):
    job_id: int
    run_id: int
    title: str
    status: JobStatus
    progress: float


class AgentView(Record):
    id: int
    name: str
    machine: str
    state: Literal["online", "busy", "offline"]
    paused: bool = Field(description="It finishes its job and starts no other.")
    revoked: bool
    labels: list[str]
    queued_jobs: int
    queue: list[QueuedJob] = Field(description="The running job, then the first that wait.")
    last_seen_at: datetime | None
    load_percent: float | None = Field(description="Of all cores. Null while offline.")
    host: Host | None = Field(description="Null until the agent has first reported.")
    implementations: list[Implementation]
    workloads: list[str]
    capabilities: list[Capability]


class AgentChange(Request):
    """Null leaves a field as it is."""

    paused: bool | None = None
    labels: Labels | None = None
