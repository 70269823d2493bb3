"""One algorithm through one binding, with the same boundaries as in the engine."""

from typing import Any


class UnsupportedError(Exception):
    """The binding does not do this."""


class Scheme:
    """Public keys, ciphertexts and signatures are bytes. A secret key is the binding's object."""

    def empty_key(self) -> Any:
        """What a key generation is done on, made outside the timer."""
        return None

    def keygen(self, empty: Any) -> tuple[bytes, Any]:
        raise NotImplementedError

    def settle(self, key: Any) -> None:
        """Untimed set-up that a long-lived key needs only once."""

    def release(self, key: Any) -> None:
        """Frees what Python's collector would not."""

    def encaps(self, public_key: bytes) -> tuple[bytes, bytes]:
        """The ciphertext and the shared secret."""
        raise UnsupportedError("this algorithm exchanges no keys")

    def decaps(self, key: Any, ciphertext: bytes) -> bytes:
        raise UnsupportedError("this algorithm exchanges no keys")

    def sign(self, key: Any, message: bytes) -> bytes:
        raise UnsupportedError("this algorithm does not sign")

    def verify(self, public_key: bytes, message: bytes, signature: bytes, context: bytes) -> bool:
        raise UnsupportedError("this algorithm does not sign")

    def keygen_from_seed(self, seed: bytes) -> tuple[bytes, Any]:
        raise UnsupportedError("this binding makes no such key from a seed")

    def import_secret_key(self, data: bytes) -> Any:
        raise UnsupportedError("this binding imports no such secret key")

    def export_secret_key(self, key: Any) -> bytes | None:
        return None


class Hybrid(Scheme):
    def __init__(self, first: Scheme, second: Scheme, first_sizes: dict[str, int]) -> None:
        self._first, self._second = first, second
        self._key_split, self._ciphertext_split = (
            first_sizes["public_key"],
            first_sizes["ciphertext"],
        )

    def empty_key(self) -> Any:
        return self._first.empty_key(), self._second.empty_key()

    def keygen(self, empty: Any) -> tuple[bytes, Any]:
        first, second = self._first.keygen(empty[0]), self._second.keygen(empty[1])
        return first[0] + second[0], (first[1], second[1])

    def release(self, key: Any) -> None:
        self._first.release(key[0])
        self._second.release(key[1])

    def encaps(self, public_key: bytes) -> tuple[bytes, bytes]:
        first = self._first.encaps(public_key[: self._key_split])
        second = self._second.encaps(public_key[self._key_split :])
        return first[0] + second[0], first[1] + second[1]

    def decaps(self, key: Any, ciphertext: bytes) -> bytes:
        first = self._first.decaps(key[0], ciphertext[: self._ciphertext_split])
        return first + self._second.decaps(key[1], ciphertext[self._ciphertext_split :])
