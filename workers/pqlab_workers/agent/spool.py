"""A folder of uploads. One that finds no room on the disk is held in memory until there is."""

import logging
from contextlib import suppress
from pathlib import Path

from pqlab_core.events import event
from pqlab_workers.files import WriteError, write_whole

log = logging.getLogger(__name__)


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.in_memory: dict[str, bytes] = {}

    def names(self) -> list[str]:
        return sorted({*(path.name for path in self.folder.glob("*.json")), *self.in_memory})

    def add(self, name: str, body: bytes) -> None:
        try:
            self._write(name, body)
        except OSError as error:
            if not self.in_memory:
                held = event("outbox.in_memory")
                log.warning("Results are held in memory until sent: %s", error, extra=held)
            self.in_memory[name] = body

    def read(self, name: str) -> bytes:
        return self.in_memory.get(name) or (self.folder / name).read_bytes()

    def remove(self, name: str) -> None:
        if self.in_memory.pop(name, None) is None:
            (self.folder / name).unlink(missing_ok=True)

    def move(self, name: str, to: "Spool") -> None:
        try:
            to.folder.mkdir(exist_ok=True)
            (self.folder / name).rename(to.folder / name)
        except OSError:
            to.add(name, self.read(name))
            self.remove(name)

    def save(self) -> None:
        """Moves to the disk as much as now fits."""
        with suppress(OSError):
            for name, body in list(self.in_memory.items()):
                self._write(name, body)
                del self.in_memory[name]

    def _write(self, name: str, body: bytes) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WriteError(self.folder, error) from None
        write_whole(self.folder / name, body)
