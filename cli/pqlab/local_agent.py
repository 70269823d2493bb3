"""Keeps the server's own agent running, as a child process."""

import logging
import subprocess
import sys
import threading
from contextlib import suppress

from pqlab_workers.agent.enrolment import Enrolment

log = logging.getLogger(__name__)
_STOP_SECONDS = 6
_LONGEST_PAUSE_SECONDS = 30


class LocalAgent:
    def __init__(self, enrolment: Enrolment) -> None:
        self._enrolment = enrolment
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._supervise, name="local agent")

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()

    def _supervise(self) -> None:
        pause = 1
        while True:
            code = self._run_once()
            if self._stop.is_set():
                return
            log.warning("The local agent ended with code %d; restarting it in %d s", code, pause)
            if self._stop.wait(pause):
                return
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _run_once(self) -> int:
        # The token goes by a pipe, where no process list shows it. The pipe closes if we die,
        # which stops the agent. Its own session keeps Ctrl-C for us to pass on in order.
        command = [sys.executable, "-P", "-m", "pqlab_workers.agent"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True
        ) as process:
            assert process.stdin
            with suppress(BrokenPipeError):
                process.stdin.write(self._enrolment.model_dump_json().encode() + b"\n")
            while process.poll() is None and not self._stop.wait(0.5):
                pass
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)
            process.kill()
        return process.returncode
