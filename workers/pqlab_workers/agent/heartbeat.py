"""Tells the server that the agent lives, and hears what is cancelled or waiting."""

import logging
import threading

from pqlab_core.protocol import Attempt, Heartbeat
from pqlab_workers.agent.client import RefusedError, ServerClient, UnreachableError
from pqlab_workers.agent.executor import Executor

log = logging.getLogger(__name__)
BUSY_SECONDS = 0.5
IDLE_SECONDS = 2


class Heart:
    def __init__(self, client: ServerClient, executor: Executor) -> None:
        self._client, self._executor = client, executor
        self._waiting: list[int] = []
        self._overdue: int | None = None
        self._reachable = True

    def beat_until(self, stop: threading.Event) -> None:
        while not stop.is_set():
            self._executor.started.clear()
            self._beat()
            self._executor.started.wait(BUSY_SECONDS if self._executor.running else IDLE_SECONDS)

    def take_overdue_job(self) -> int | None:
        """A job that has waited through two idle beats, so its message is not coming."""
        overdue, self._overdue = self._overdue, None
        return overdue

    def _beat(self) -> None:
        job, beat = self._executor.running, Heartbeat()
        if job is not None:
            running = Attempt(job_id=job.claim.job_id, attempt=job.claim.attempt)
            beat = Heartbeat(running=running, progress=job.progress)
        try:
            orders = self._client.heartbeat(beat)
        except (UnreachableError, RefusedError, ValueError) as error:
            if self._reachable:
                log.warning("The server does not answer (%s); results will wait on disk", error)
            self._reachable = False
            return
        self._reachable = True
        if job is not None and orders.stop:
            job.cancel.set()
        waiting = [] if job else orders.waiting
        self._overdue = next((each for each in waiting if each in self._waiting), None)
        self._waiting = waiting
