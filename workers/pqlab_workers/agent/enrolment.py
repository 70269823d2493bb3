"""What an agent needs to reach its server. It holds no database credentials."""

from pathlib import Path

from pydantic import Field

from pqlab_core.model import Record


class Enrolment(Record):
    server_url: str
    agent_id: int
    token: str = Field(repr=False)
    broker_url: str = Field(repr=False)
    state_dir: Path
