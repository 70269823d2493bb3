"""Argon2id, with RFC 9106's low-memory parameters."""

import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

_hasher = PasswordHasher()
# Each hash takes 64 MiB, so a burst of logins waits its turn.
_slots = threading.BoundedSemaphore(2)


def hash_password(password: str) -> str:
    with _slots:
        return _hasher.hash(_normal(password))


def matches(password: str, stored: str | None) -> bool:
    """As slow for a missing user as for a real one, so that timing tells no names."""
    against = stored or _decoy()
    try:
        with _slots:
            return _hasher.verify(against, _normal(password))
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return hash_password(secrets.token_urlsafe())


def _normal(password: str) -> str:
    # Keyboards compose accented letters in different ways.
    return unicodedata.normalize("NFKC", password)
