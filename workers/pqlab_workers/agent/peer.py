"""Talks to the other job of a group, through the server."""

import threading
import time
from typing import Any

from pqlab_core.protocol import Attempt, PeerMessage
from pqlab_workers.agent.client import ServerClient, UnreachableError
from pqlab_workers.context import CancelledError, PeerSilentError

# Asking costs CPU time, so it slows down while the other side is measuring.
_FIRST_PAUSE_SECONDS = 0.02
_LONGEST_PAUSE_SECONDS = 0.5


class RelayedPeer:
    """An outage of the server only delays it: that time is not counted as the peer's silence."""

    def __init__(self, client: ServerClient, own: Attempt, cancel: threading.Event) -> None:
        self._client, self._own, self._cancel = client, own, cancel
        self._sent = self._received = 0

    def send(self, message: dict[str, Any]) -> None:
        numbered = PeerMessage(attempt=self._own.attempt, number=self._sent, body=message)
        while True:
            try:
                self._client.send_message(self._own.job_id, numbered)
            except UnreachableError:
                self._pause(_LONGEST_PAUSE_SECONDS)
            else:
                self._sent += 1
                return

    def receive(self, timeout_seconds: float) -> dict[str, Any]:
        pause, silent_since = _FIRST_PAUSE_SECONDS, time.monotonic()
        while True:
            try:
                if message := self._client.receive_message(self._own, self._received):
                    self._received += 1
                    return message.body
            except UnreachableError:
                silent_since = time.monotonic()
            if time.monotonic() - silent_since > timeout_seconds:
                raise PeerSilentError(f"the other agent sent nothing for {timeout_seconds:.0f} s")
            self._pause(pause)
            pause = min(1.5 * pause, _LONGEST_PAUSE_SECONDS)

    def _pause(self, seconds: float) -> None:
        if self._cancel.wait(seconds):
            raise CancelledError
