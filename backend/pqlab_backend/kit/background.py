"""A thread that lives as long as the server does."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def in_background(name: str, loop: Callable[[threading.Event], None]) -> Iterator[None]:
    """`loop` must return once its event is set. Leaving the block waits for that."""
    stop = threading.Event()
    thread = threading.Thread(target=loop, args=(stop,), name=name)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
