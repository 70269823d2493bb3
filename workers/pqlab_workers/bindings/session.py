"""Answers the engine's requests (see its `protocol.rs`) with Python bindings."""

import os
from typing import Any

from pqlab_workers.bindings.bench import Bench
from pqlab_workers.bindings.scheme import Hybrid, Scheme


class Session:
    def __init__(self) -> None:
        self._contenders: dict[str, Bench] = {}
        self._called_keys: dict[str, Any] = {}

    def describe(self, library: dict[str, str]) -> dict[str, Any]:
        # Imported on demand, so that one binding's trouble never touches the other.
        if library["kind"] == "cryptography":
            from pqlab_workers.bindings import pyca

            return pyca.describe()
        from pqlab_workers.bindings import liboqs_python

        return liboqs_python.describe(library["path"])

    def open(self, contender: str, parts: list[dict[str, Any]]) -> dict[str, None]:
        schemes = [_scheme(part) for part in parts]
        scheme = Hybrid(schemes[0], schemes[1], parts[0]["sizes"]) if len(parts) > 1 else schemes[0]
        sizes = {name: sum(part["sizes"][name] for part in parts) for name in parts[0]["sizes"]}
        self._contenders[contender] = Bench(scheme, sizes)
        return {"cycle_counter": None}

    def run(self, blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
        results = []
        for index, block in enumerate(blocks):
            os.write(2, f"\n@block {index}\n".encode())
            results.append(self._contenders[block["contender"]].run(block))
        return results

    def repeat(self, contender: str, operation: str, ns: int) -> dict[str, int]:
        return self._contenders[contender].repeat(operation, ns)

    def call(self, contender: str, call: dict[str, str]) -> dict[str, Any]:
        scheme, key = self._contenders[contender].scheme, self._called_keys.get(contender)
        operation = call.pop("operation")
        given = {name: bytes.fromhex(value) for name, value in call.items()}
        if operation == "keygen":
            seed = given.get("seed")
            public, key = (
                scheme.keygen_from_seed(seed) if seed else scheme.keygen(scheme.empty_key())
            )
            self._called_keys[contender] = key
            secret = scheme.export_secret_key(key)
            return {"public_key": public.hex(), "secret_key": secret and secret.hex()}
        if operation == "load_secret_key":
            self._called_keys[contender] = scheme.import_secret_key(given["secret_key"])
            return {}
        if operation == "encaps":
            ciphertext, shared = scheme.encaps(**given)
            return {"ciphertext": ciphertext.hex(), "shared_secret": shared.hex()}
        if operation == "decaps":
            return {"shared_secret": scheme.decaps(key, **given).hex()}
        if operation == "sign":
            return {"signature": scheme.sign(key, **given).hex()}
        return {"valid": scheme.verify(**given)}

    def simulate_shor(self, **fields: Any) -> dict[str, Any]:
        from pqlab_workers.shor.simulator import simulate

        return simulate(**fields)


def _scheme(part: dict[str, Any]) -> Scheme:
    if part["library"]["kind"] == "cryptography":
        from pqlab_workers.bindings import pyca

        return pyca.scheme(part["names"][0])
    from pqlab_workers.bindings import liboqs_python

    return liboqs_python.scheme(part["library"]["path"], part["names"])
