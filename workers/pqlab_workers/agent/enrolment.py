"""What an agent needs to reach its server. It holds no database credentials."""

from pathlib import Path

from pydantic import Field

from pqlab_core.model import Record


class ServerAccess(Record):
    server_url: str
    token: str = Field(repr=False)
    # The only CA that is trusted. Null: the system's.
    ca_pem: str | None = None
    # False only where `ca_pem` is the server's very certificate.
    check_host_name: bool = True


class Enrolment(ServerAccess):
    agent_id: int
    name: str
    # In place of the address that the server names.
    broker_url: str | None = None
    state_dir: Path
