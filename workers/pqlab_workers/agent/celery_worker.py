"""The Celery worker that consumes the agent's own queue."""

import logging
from urllib.parse import quote, urlsplit

from celery import Celery
from kombu import Exchange, Queue

from pqlab_core.broker import (
    celery_settings,
    is_redis,
    queue_name,
    redis_password,
    redis_user,
    without_credentials,
)
from pqlab_core.protocol import RUN_JOB_TASK
from pqlab_workers.agent import embedded_broker
from pqlab_workers.agent.enrolment import Enrolment
from pqlab_workers.agent.executor import Executor
from pqlab_workers.files import write_whole

SQLITE_POLL_SECONDS = 0.2


def own_broker_url(enrolment: Enrolment, address: str) -> str:
    """That Redis address with this agent's user, and the CA that it pins."""
    if not is_redis(address):
        return address
    url = urlsplit(without_credentials(address))
    user = f"{redis_user(enrolment.agent_id)}:{redis_password(enrolment.token)}"
    query = url.query
    if url.scheme == "rediss" and not query and enrolment.ca_pem and enrolment.check_host_name:
        ca_file, pinned = enrolment.state_dir / "ca.pem", enrolment.ca_pem.encode()
        # Only if it differs, so that an agent starts again on a full disk.
        if not ca_file.exists() or ca_file.read_bytes() != pinned:
            write_whole(ca_file, pinned)
        query = f"ssl_ca_certs={quote(str(ca_file))}"
    return url._replace(netloc=f"{user}@{url.netloc}", query=query).geturl()


def consume(agent_id: int, broker_url: str, executor: Executor) -> None:
    """Blocks for ever. The solo pool never forks, and leaves a second message in the queue."""
    logging.getLogger("celery.worker.consumer.consumer").addFilter(_EachComplaintOnce())
    name = queue_name(agent_id)
    app = Celery("pqlab")
    app.conf.update(
        celery_settings(broker_url, worker=True),
        task_default_queue=name,
        task_queues=[Queue(name, Exchange(name), routing_key=name, no_declare=True)],
    )
    if not is_redis(broker_url):
        app.conf.update(
            broker_url="localhost",
            broker_transport=f"{embedded_broker.__name__}:Transport",
            broker_transport_options={
                "file": embedded_broker.file_of(broker_url),
                "polling_interval": SQLITE_POLL_SECONDS,
            },
        )

    def run_job(job_id: int) -> None:
        executor.run(int(job_id), "celery")

    app.task(name=RUN_JOB_TASK, shared=False)(run_job)
    # The controller alone: the full worker would take over the signals and the logging.
    app.WorkController(
        pool="solo", concurrency=1, without_gossip=True, without_mingle=True, without_heartbeat=True
    ).start()


class _EachComplaintOnce(logging.Filter):
    """Behind a firewall the broker never answers, and Celery would say so for ever."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        complaint = record.getMessage().strip().partition("\n")[0]
        is_new = complaint not in self._said
        self._said.add(complaint)
        record.msg, record.args = f"{complaint} Jobs still arrive by heartbeat.", ()
        record.exc_info = None
        return is_new
