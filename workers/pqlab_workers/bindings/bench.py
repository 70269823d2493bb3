"""One block through a binding, timed and checked as the engine's `bench.rs` does."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from time import perf_counter_ns, thread_time_ns
from typing import Any

from pqlab_workers.bindings.scheme import Scheme


class WrongResultError(Exception):
    def __init__(self, what: str) -> None:
        super().__init__(f"wrong result: {what}")


class Bench:
    def __init__(self, scheme: Scheme, sizes: dict[str, int]) -> None:
        self.scheme, self._sizes = scheme, sizes
        self._keys: dict[int, tuple[bytes, Any]] = {}
        # Each holds the key's slot first.
        self._exchanges: dict[int, tuple[int, bytes, bytes]] = {}
        self._signatures: dict[int, tuple[int, bytes, bytes]] = {}
        self._message_bytes = 0
        self._rejection_checked = False

    def run(self, block: dict[str, Any]) -> dict[str, Any]:
        self._message_bytes = block["message_bytes"]
        result: dict[str, Any] = {}
        steps = (self._keygen, self._encaps, self._decaps, self._sign, self._verify)
        for name, step in zip(("keygen", "encaps", "decaps", "sign", "verify"), steps, strict=True):
            result[name] = self._phase(name, step, **block.get(name, {"warmup": 0, "count": 0}))
        made = self._signatures.values() if result["sign"]["ns"] else ()
        result["signature_bytes"] = sum(len(signature) for _, _, signature in made)
        if not self._rejection_checked:
            self._check_rejection()
            self._rejection_checked = True
        return result

    def repeat(self, operation: str, ns: int) -> dict[str, int]:
        """Loops one operation on the last block's inputs, as the engine's `untimed.rs` does."""
        perform, done = self._untimed(operation), 0
        cpu, end = thread_time_ns(), perf_counter_ns() + ns
        while done == 0 or perf_counter_ns() < end:
            perform(done)
            done += 1
        return {"operations": done, "cpu_ns": thread_time_ns() - cpu}

    def _untimed(self, operation: str) -> Callable[[int], object]:
        scheme, keys, stem = self.scheme, self._keys, os.urandom(max(0, self._message_bytes - 8))
        perform: dict[str, Callable[[int], object]] = {
            "keygen": lambda _: scheme.release(scheme.keygen(scheme.empty_key())[1]),
            "encaps": lambda index: scheme.encaps(keys[index % len(keys)][0]),
            "decaps": self._decaps,
            "sign": lambda index: scheme.sign(keys[index % len(keys)][1], index.to_bytes(8) + stem),
            "verify": self._verify,
        }
        return perform[operation]

    def _phase(self, name: str, step: Callable[[int], int], warmup: int, count: int) -> Any:
        if count == 0:
            return {"ns": [], "cycles": None, "wall_ns": 0, "cpu_ns": 0}
        earlier = self._start(name)
        for index in range(warmup):
            step(index % count)
        cpu, wall = thread_time_ns(), perf_counter_ns()
        samples = [step(slot) for slot in range(count)]
        wall, cpu = perf_counter_ns() - wall, thread_time_ns() - cpu
        if name == "keygen":
            _require_distinct(earlier + [public for public, _ in self._keys.values()], "key")
            for _, key in self._keys.values():
                self.scheme.settle(key)
        if name == "encaps":
            _require_distinct(earlier + [each[2] for each in self._exchanges.values()], "secret")
        return {"ns": samples, "cycles": None, "wall_ns": wall, "cpu_ns": cpu}

    def _start(self, name: str) -> list[bytes]:
        """Drops what the phase is about to replace, and returns what must not come again."""
        earlier = []
        if name == "keygen":
            earlier = [public for public, _ in self._keys.values()]
            while self._keys:
                self.scheme.release(self._keys.popitem()[1][1])
        if name == "encaps":
            earlier = [secret for _, _, secret in self._exchanges.values()]
            self._exchanges.clear()
        if name == "sign":
            self._signatures.clear()
        return earlier

    def _keygen(self, slot: int) -> int:
        if slot in self._keys:
            self.scheme.release(self._keys.pop(slot)[1])
        ns, self._keys[slot] = _timed(self.scheme.keygen, self.scheme.empty_key())
        _require(len(self._keys[slot][0]) == self._sizes["public_key"], "a key has the wrong size")
        return ns

    def _encaps(self, slot: int) -> int:
        key = slot % len(self._keys)
        ns, (ciphertext, secret) = _timed(self.scheme.encaps, self._keys[key][0])
        self._exchanges[slot] = key, ciphertext, secret
        expected = self._sizes["ciphertext"], self._sizes["shared_secret"]
        _require((len(ciphertext), len(secret)) == expected, "an output has the wrong size")
        return ns

    def _decaps(self, slot: int) -> int:
        key, ciphertext, expected = self._exchanges[slot % len(self._exchanges)]
        ns, secret = _timed(self.scheme.decaps, self._keys[key][1], ciphertext)
        _require(secret == expected, "decapsulation gave another secret than encapsulation")
        return ns

    def _sign(self, slot: int) -> int:
        key, message = slot % len(self._keys), os.urandom(self._message_bytes)
        ns, signature = _timed(self.scheme.sign, self._keys[key][1], message)
        self._signatures[slot] = key, message, signature
        _require(0 < len(signature) <= self._sizes["signature"], "a signature has the wrong size")
        return ns

    def _verify(self, slot: int) -> int:
        key, message, signature = self._signatures[slot % len(self._signatures)]
        ns, valid = _timed(self.scheme.verify, self._keys[key][0], message, signature, b"")
        _require(valid, "a fresh signature did not verify")
        return ns

    def _check_rejection(self) -> None:
        if self._exchanges:
            key, ciphertext, expected = self._exchanges[0]
            for position in (1, len(ciphertext) - 2):
                secret = None
                with suppress(ValueError, RuntimeError):
                    secret = self.scheme.decaps(self._keys[key][1], _flipped(ciphertext, position))
                _require(secret != expected, "an altered ciphertext gave the same secret")
        if self._signatures:
            key, message, signature = self._signatures[0]
            forged = _flipped(signature, len(signature) // 3)
            for bad in ((_flipped(message, 0), signature), (message, forged)):
                accepted = self.scheme.verify(self._keys[key][0], *bad, b"")
                _require(not accepted, "an altered message or signature verified")


def _timed(operation: Callable[..., Any], *arguments: Any) -> tuple[int, Any]:
    start = perf_counter_ns()
    outcome = operation(*arguments)
    end = perf_counter_ns()
    return end - start, outcome


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise WrongResultError(otherwise)


def _require_distinct(values: Iterable[bytes], what: str) -> None:
    listed = list(values)
    _require(len(set(listed)) == len(listed), f"it gave the same {what} twice")


def _flipped(data: bytes, position: int) -> bytes:
    return data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]
