"""Wakes agents through Celery. A message carries a job's id and nothing else."""

import logging
from collections.abc import Iterable
from typing import Annotated

from celery import Celery
from fastapi import Depends, Request
from kombu import Exchange, Queue
from sqlalchemy import text

from pqlab_backend.jobs.models import Job
from pqlab_core.broker import celery_settings, is_redis, queue_name
from pqlab_core.protocol import RUN_JOB_TASK

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, broker_url: str) -> None:
        self._embedded = not is_redis(broker_url)
        self._celery = Celery(set_as_current=False)
        self._celery.conf.update(celery_settings(broker_url, worker=False))

    def prepare_queue(self, agent_id: int) -> None:
        """Before the agent starts: two processes that first use a broker file at once collide."""
        if not self._embedded:
            return
        with self._celery.connection_for_write() as connection:
            channel = connection.default_channel
            channel.queue_declare(queue_name(agent_id))
            # The SQLite transport keeps delivered messages for ever.
            channel.session.execute(text("DELETE FROM kombu_message WHERE NOT visible"))
            channel.session.commit()

    def wake(self, jobs: Iterable[Job]) -> None:
        """Call after the commit. A failure costs seconds: heartbeats name waiting jobs too."""
        try:
            for job in jobs:
                name = queue_name(job.agent_id)
                queue = Queue(name, Exchange(name), routing_key=name, no_declare=True)
                self._celery.send_task(RUN_JOB_TASK, [job.id], queue=queue)
        except Exception as error:  # Each transport raises errors of its own.
            log.warning("The broker took no message (%s)", type(error).__name__)

    def close(self) -> None:
        self._celery.close()


def _dispatcher(request: Request) -> Dispatcher:
    dispatcher: Dispatcher = request.app.state.dispatcher
    return dispatcher


Dispatch = Annotated[Dispatcher, Depends(_dispatcher)]
