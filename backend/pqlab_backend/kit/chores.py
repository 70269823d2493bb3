"""Work that a server does by itself, at its start and then every hour."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import Engine
from sqlalchemy.orm import Session

from pqlab_backend.kit.db import open_session

log = logging.getLogger(__name__)
_INTERVAL_SECONDS = 3600


@contextmanager
def hourly(engine: Engine, work: Callable[[Session], object], failure: str) -> Iterator[None]:
    stop = threading.Event()

    def loop() -> None:
        while not stop.is_set():
            try:
                with open_session(engine) as session:
                    work(session)
            except Exception as error:  # It must outlive any outage.
                log.warning("%s (%s)", failure, type(error).__name__)
            stop.wait(_INTERVAL_SECONDS)

    threading.Thread(target=loop, name="chore", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
