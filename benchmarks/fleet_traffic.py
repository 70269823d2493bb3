"""Keeps count of the requests that a simulated fleet makes, and of what goes wrong."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import httpx


class Traffic:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.faults: Counter[str] = Counter()
        # First the runs are wound up, and then everything ends.
        self.closing, self.ended = threading.Event(), threading.Event()
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()

    def ask(
        self, client: httpx.Client, what: str, path: str, body: str | None = None
    ) -> httpx.Response | None:
        """Null if it failed. A body makes it a POST."""
        started = time.monotonic()
        try:
            response = client.request("GET" if body is None else "POST", path, content=body)
        except httpx.HTTPError as error:
            self.fault(f"{what}: {type(error).__name__}")
            return None
        with self._lock:
            self.seconds[what].append(time.monotonic() - started)
        if not response.is_success:
            self.fault(f"{what}: HTTP {response.status_code}")
            return None
        return response

    def fault(self, what: str) -> None:
        with self._lock:
            self.faults[what] += 1

    def start(self, work: Callable[..., None], *arguments: Any) -> None:
        def guarded() -> None:
            try:
                work(*arguments)
            except Exception as error:  # A thread that died must not pass for a quiet one.
                self.fault(f"{work.__name__}: {error!r}")

        self._threads.append(threading.Thread(target=guarded, daemon=True))
        self._threads[-1].start()

    def end(self) -> None:
        self.closing.set()
        self.ended.set()
        for thread in self._threads:
            thread.join()
