"""Reads the queue that the server's kombu writes to a SQLite file.

Kombu's own reader locks the file at each poll, and needs SQLAlchemy in the agent's memory.
"""

import json
import sqlite3
from functools import cached_property
from queue import Empty
from typing import Any
from urllib.parse import unquote

from kombu.transport import virtual

_OLDEST = """
    SELECT message.id, payload FROM kombu_message AS message
    JOIN kombu_queue AS queue ON queue.id = queue_id
    WHERE name = ? AND visible ORDER BY message.id LIMIT 1
"""


def file_of(broker_url: str) -> str:
    return unquote(broker_url.partition(":///")[2].partition("?")[0])


class _Channel(virtual.Channel):  # type: ignore[misc]
    # A message only wakes the agent, so none is ever put back.
    do_restore = False

    @cached_property
    def _database(self) -> sqlite3.Connection:
        file = self.connection.client.transport_options["file"]
        return sqlite3.connect(file, isolation_level=None)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            for message_id, payload in self._database.execute(_OLDEST, [queue]).fetchall():
                self._database.execute("DELETE FROM kombu_message WHERE id = ?", [message_id])
                return json.loads(payload)
        except sqlite3.Error:
            pass  # Locked, or its disk is full. Heartbeats name the job meanwhile.
        raise Empty


class Transport(virtual.Transport):  # type: ignore[misc]
    Channel = _Channel
    driver_type = driver_name = "sqlite"
