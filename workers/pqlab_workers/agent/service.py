"""An agent's life, from its hello to its last result."""

import logging
import signal
import threading

from pqlab_core.protocol import Hello
from pqlab_workers.agent.celery_worker import consume
from pqlab_workers.agent.client import ServerClient, UnreachableError
from pqlab_workers.agent.enrolment import Enrolment
from pqlab_workers.agent.executor import Executor
from pqlab_workers.agent.heartbeat import Heart
from pqlab_workers.agent.outbox import Outbox
from pqlab_workers.libraries.probe import survey
from pqlab_workers.machine.facts import host_facts
from pqlab_workers.settings import load_settings

log = logging.getLogger(__name__)
_TICK_SECONDS = 0.5
_GOODBYE_SECONDS = 4


def run_agent(enrolment: Enrolment) -> None:
    """Until SIGTERM or SIGINT. A job that is running then goes back to the queue."""
    client = ServerClient(enrolment)
    outbox = Outbox(enrolment.state_dir, client)
    executor = Executor(client, outbox)
    heart, stop = Heart(client, executor), threading.Event()

    def shut_down(*_: object) -> None:
        executor.interrupt()
        # The interrupted thread may hold the event's lock, so another thread sets it.
        threading.Thread(target=stop.set).start()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, shut_down)

    _introduce(client, outbox, stop)
    threading.Thread(target=heart.beat_until, args=(stop,), daemon=True).start()
    threading.Thread(target=consume, args=(enrolment, executor), daemon=True).start()
    while not stop.wait(_TICK_SECONDS):
        if executor.running is None:
            outbox.flush()
        if (job_id := heart.take_overdue_job()) is not None:
            executor.run(job_id, "heartbeat")
    executor.wait_until_idle(_GOODBYE_SECONDS)


def _introduce(client: ServerClient, outbox: Outbox, stop: threading.Event) -> None:
    hello = Hello(host=host_facts(), implementations=survey(load_settings()))
    complained = False
    while not stop.is_set():
        try:
            # A hello gives up the agent's running job, whose results may be waiting to be sent.
            if outbox.flush():
                client.hello(hello)
                return
        except UnreachableError as error:
            if not complained:
                log.warning("Waiting for the server (%s)", error)
            complained = True
        stop.wait(1)
