"""The local agent of `pqlab serve`. It reads its enrolment from standard input."""

import logging
import os
import signal
import sys
import threading

from pqlab_core.errors import InputError
from pqlab_workers.agent.enrolment import Enrolment
from pqlab_workers.agent.service import run_agent


def _stop_when_the_server_dies() -> None:
    # Unbuffered: Python aborts at exit if a daemon thread holds a buffer's lock.
    while os.read(0, 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


logging.basicConfig(format="pqlab agent: %(message)s")
enrolment = Enrolment.model_validate_json(sys.stdin.readline())
threading.Thread(target=_stop_when_the_server_dies, daemon=True).start()
try:
    sys.exit(run_agent(enrolment))
except InputError as error:
    sys.exit(f"pqlab agent: {error}")
