"""What every runner is given, by an agent or by `pqlab bench`."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from pqlab_core.host import Host
from pqlab_core.protocol import JobRole, Progress, RowUpdate
from pqlab_core.telemetry.timeline import Timeline
from pqlab_workers.settings import OperatorSettings
from pqlab_workers.telemetry.monitor import Monitor


class CancelledError(Exception):
    """The job was told to stop."""


class PeerSilentError(Exception):
    """The other job of the group sent nothing in time."""


class Peer(Protocol):
    """The other job of a two-agent run. The server relays JSON of up to 512 KiB, in order."""

    def send(self, message: dict[str, Any]) -> None: ...

    def receive(self, timeout_seconds: float) -> dict[str, Any]:
        """Raises `PeerSilentError`, or `CancelledError` once the job is told to stop."""


@dataclass(frozen=True)
class JobContext:
    host: Host
    settings: OperatorSettings
    # Called between repetitions, so that storing results never competes with measuring.
    on_rows: Callable[[list[RowUpdate]], None]
    on_progress: Callable[[Progress], None]
    cancel: threading.Event = field(default_factory=threading.Event)
    role: JobRole = "solo"
    peer: Peer | None = None
    # Cells whose final rows the server keeps from an earlier attempt. They are not run again.
    finished_cells: frozenset[str] = frozenset()
    monitor: Monitor = field(default_factory=Monitor)
    on_timeline: Callable[[Timeline], None] = lambda _: None

    def report(self, fraction: float, message: str) -> None:
        if self.cancel.is_set():
            raise CancelledError
        self.on_progress(Progress(fraction=min(1, fraction), message=message))
