from datetime import datetime
from typing import Literal

from pydantic import Field

from pqlab_core.host import Host
from pqlab_core.model import Record
from pqlab_core.protocol import Implementation


class AgentView(Record):
    id: int
    name: str
    machine: str
    state: Literal["online", "busy", "offline"]
    queued_jobs: int
    last_seen_at: datetime | None
    host: Host | None = Field(description="Null until the agent has first reported.")
    implementations: list[Implementation]
