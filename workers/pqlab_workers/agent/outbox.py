"""Results wait here, on disk and in order, until the server has acknowledged them."""

import logging
import os
import threading
from collections.abc import Iterator
from pathlib import Path

from pqlab_core.protocol import Attempt, Finish, RowUpdate, Upload
from pqlab_core.telemetry.timeline import Timeline, TimelineChunk
from pqlab_workers.agent.client import RefusedError, ServerClient, UnreachableError

log = logging.getLogger(__name__)
# Keeps an upload well under the server's limit on a body.
_SAMPLES_PER_UPLOAD = 400_000
_ROWS_PER_UPLOAD = 200


class Outbox:
    def __init__(self, directory: Path, client: ServerClient) -> None:
        self._waiting, self._refused = directory / "outbox", directory / "refused"
        self._waiting.mkdir(parents=True, exist_ok=True)
        self._client = client
        self._lock = threading.RLock()
        self._stuck: Path | None = None

    def add_rows(self, attempt: Attempt, updates: list[RowUpdate]) -> None:
        for batch in _batches(updates):
            self._add(attempt, "measurements", Upload(attempt=attempt.attempt, updates=batch))

    def add_timeline(self, attempt: Attempt, index: int, stretch: Timeline) -> None:
        chunk = TimelineChunk(**dict(stretch), attempt=attempt.attempt, index=index)
        self._add(attempt, "timeline", chunk)

    def add_finish(self, attempt: Attempt, finish: Finish) -> None:
        self._add(attempt, "finish", finish)

    def flush(self) -> bool:
        """True if nothing is left waiting."""
        with self._lock:
            for path in self._files():
                try:
                    self._deliver(path)
                except UnreachableError as error:
                    # Heartbeats may still pass, as they do through a proxy that limits bodies.
                    if path != self._stuck:
                        log.warning("No new job starts until the server takes %s: %s", path, error)
                    self._stuck = path
                    return False
            return True

    def _deliver(self, path: Path) -> None:
        _, job_id, attempt, route = path.stem.split("-")
        body = path.read_bytes()
        if route == "finish" and any(self._refused.glob(f"*-{job_id}-{attempt}-measurements.json")):
            error = "The server refused some of this job's rows. The agent keeps them on disk."
            failure = Finish(attempt=int(attempt), outcome="failed", error=error)
            body = failure.model_dump_json().encode()
        try:
            self._client.post(f"/jobs/{job_id}/{route}", body)
        except RefusedError as refusal:
            self._refused.mkdir(exist_ok=True)
            log.error("The server refused %s: %s", path.rename(self._refused / path.name), refusal)
        else:
            path.unlink()

    def _add(self, attempt: Attempt, route: str, body: Upload | TimelineChunk | Finish) -> None:
        with self._lock:
            used = [*self._files(), *self._refused.glob("*.json")]
            number = max((int(path.name.split("-")[0]) for path in used), default=0) + 1
            draft = self._waiting / "draft"
            with draft.open("w", encoding="utf-8") as stream:
                stream.write(body.model_dump_json())
                stream.flush()
                os.fsync(stream.fileno())
            draft.rename(
                self._waiting / f"{number:09}-{attempt.job_id}-{attempt.attempt}-{route}.json"
            )

    def _files(self) -> list[Path]:
        return sorted(self._waiting.glob("*.json"))


def _batches(updates: list[RowUpdate]) -> Iterator[list[RowUpdate]]:
    batch: list[RowUpdate] = []
    samples = 0
    for update in updates:
        batch.append(update)
        samples += len(update.samples.ns) if update.samples else 0
        if samples >= _SAMPLES_PER_UPLOAD or len(batch) >= _ROWS_PER_UPLOAD:
            yield batch
            batch, samples = [], 0
    if batch:
        yield batch
