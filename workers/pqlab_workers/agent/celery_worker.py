"""The Celery worker that consumes the agent's own queue."""

from celery import Celery
from kombu import Exchange, Queue

from pqlab_core.broker import celery_settings, is_redis, queue_name
from pqlab_core.protocol import RUN_JOB_TASK
from pqlab_workers.agent.enrolment import Enrolment
from pqlab_workers.agent.executor import Executor

SQLITE_POLL_SECONDS = 0.3


def consume(enrolment: Enrolment, executor: Executor) -> None:
    """Blocks for ever. The solo pool never forks, and leaves a second message in the queue."""
    name = queue_name(enrolment.agent_id)
    app = Celery("pqlab")
    app.conf.update(
        celery_settings(enrolment.broker_url, worker=True),
        task_default_queue=name,
        task_queues=[Queue(name, Exchange(name), routing_key=name, no_declare=True)],
    )
    if not is_redis(enrolment.broker_url):
        from kombu.transport.sqlalchemy import Transport

        Transport.polling_interval = SQLITE_POLL_SECONDS

    def run_job(job_id: int) -> None:
        executor.run(int(job_id), "celery")

    app.task(name=RUN_JOB_TASK, shared=False)(run_job)
    # The controller alone: the full worker would take over the signals and the logging.
    app.WorkController(
        pool="solo", concurrency=1, without_gossip=True, without_mingle=True, without_heartbeat=True
    ).start()
