"""What every runner is given, by an agent or by `pqlab bench`."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from pqlab_core.host import Host
from pqlab_core.protocol import Progress, RowUpdate
from pqlab_workers.settings import OperatorSettings


class CancelledError(Exception):
    """The job was told to stop."""


@dataclass(frozen=True)
class JobContext:
    host: Host
    settings: OperatorSettings
    # Called between repetitions, so that storing results never competes with measuring.
    on_rows: Callable[[list[RowUpdate]], None]
    on_progress: Callable[[Progress], None]
    cancel: threading.Event = field(default_factory=threading.Event)

    def report(self, fraction: float, message: str) -> None:
        if self.cancel.is_set():
            raise CancelledError
        self.on_progress(Progress(fraction=min(1, fraction), message=message))
