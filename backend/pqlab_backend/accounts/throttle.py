"""Slows the guessing of passwords."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from limits import RateLimitItem, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from pqlab_backend.kit.errors import ApiError, TooManyAttemptsError

PER_NAME = RateLimitItemPerMinute(10, 5)
PER_ADDRESS = RateLimitItemPerMinute(30, 5)


class Throttle:
    def __init__(self) -> None:
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    @contextmanager
    def attempt(self, name: str, address: str | None) -> Iterator[None]:
        """An `ApiError` from the block counts as a failed attempt."""
        by_name, by_address = f"name {name}", f"address {address}"
        if not self._limiter.test(PER_ADDRESS, by_address):
            raise self._refusal(PER_ADDRESS, by_address)
        # Counted beforehand, so that guesses sent all at once count too.
        if not self._limiter.hit(PER_NAME, by_name):
            raise self._refusal(PER_NAME, by_name)
        try:
            yield
        except ApiError:
            self._limiter.hit(PER_ADDRESS, by_address)
            raise
        self._limiter.clear(PER_NAME, by_name)

    def _refusal(self, limit: RateLimitItem, key: str) -> TooManyAttemptsError:
        reset = self._limiter.get_window_stats(limit, key).reset_time
        return TooManyAttemptsError(max(1, math.ceil(reset - time.time())))
