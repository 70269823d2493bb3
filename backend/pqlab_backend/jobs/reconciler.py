"""Gives a job back to the queue when its agent has gone quiet."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import Engine

from pqlab_backend.jobs import service
from pqlab_backend.kit.db import open_session

log = logging.getLogger(__name__)
INTERVAL_SECONDS = 2


@contextmanager
def reconciling(engine: Engine, lease: timedelta) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_loop, args=(engine, lease, stop), name="reconciler")
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _loop(engine: Engine, lease: timedelta, stop: threading.Event) -> None:
    was_down = True
    while not stop.is_set():
        try:
            with open_session(engine) as session, session.begin():
                if was_down:
                    service.renew_all_leases(session, lease)
                service.expire_leases(session)
            was_down = False
        except Exception as error:  # It must outlive any outage.
            log.warning("The reconciler could not finish its pass (%s)", type(error).__name__)
            was_down = True
        stop.wait(INTERVAL_SECONDS)
