"""liboqs-python, made to use our liboqs and no other."""

import ctypes
import importlib.metadata
import warnings
from functools import cache
from types import ModuleType
from typing import Any
from unittest import mock

from pqlab_workers.bindings.scheme import Scheme, UnsupportedError


@cache
def _import(path: str) -> ModuleType:
    # Left alone it prefers a system liboqs, and with none it clones one from the internet. So
    # the library is loaded first, and every load that it asks for gets this one.
    library = ctypes.CDLL(path)
    if not hasattr(library, "OQS_SIG_supports_ctx_str"):
        # liboqs 0.13 lacks it. The binding sets its types on import, and nothing here calls it.
        absent = mock.Mock(side_effect=NotImplementedError)
        vars(library)["OQS_SIG_supports_ctx_str"] = absent
    with (
        mock.patch.object(ctypes.cdll, "LoadLibrary", return_value=library),
        mock.patch("ctypes.util.find_library", return_value=None),
        warnings.catch_warnings(action="ignore"),
    ):
        import oqs
    module: ModuleType = oqs
    return module


def describe(path: str) -> dict[str, Any]:
    oqs = _import(path)
    return {
        "version": oqs.oqs_version(),
        "path": oqs.native()._name,
        "binding": f"liboqs-python {importlib.metadata.version('liboqs-python')}",
    }


def scheme(path: str, names: list[str]) -> Scheme:
    oqs = _import(path)
    for name in names:
        if name in oqs.get_enabled_kem_mechanisms():
            return _Liboqs(oqs.KeyEncapsulation, name)
        if name in oqs.get_enabled_sig_mechanisms():
            return _Liboqs(oqs.Signature, name)
    raise UnsupportedError("this liboqs build does not have it")


class _Liboqs(Scheme):
    """The binding keeps a secret key inside a mechanism object, so each key has its own."""

    def __init__(self, mechanism: Any, name: str) -> None:
        self._mechanism, self._name = mechanism, name
        self._keyless = mechanism(name)

    def empty_key(self) -> Any:
        return self._mechanism(self._name)

    def keygen(self, empty: Any) -> tuple[bytes, Any]:
        return empty.generate_keypair(), empty

    def release(self, key: Any) -> None:
        key.free()

    def encaps(self, public_key: bytes) -> tuple[bytes, bytes]:
        exchanged: tuple[bytes, bytes] = self._keyless.encap_secret(public_key)
        return exchanged

    def decaps(self, key: Any, ciphertext: bytes) -> bytes:
        secret: bytes = key.decap_secret(ciphertext)
        return secret

    def sign(self, key: Any, message: bytes) -> bytes:
        signature: bytes = key.sign(message)
        return signature

    def verify(self, public_key: bytes, message: bytes, signature: bytes, context: bytes) -> bool:
        if context:
            return bool(self._keyless.verify_with_ctx_str(message, signature, context, public_key))
        return bool(self._keyless.verify(message, signature, public_key))

    def keygen_from_seed(self, seed: bytes) -> tuple[bytes, Any]:
        key = self.empty_key()
        return key.generate_keypair_seed(seed), key

    def import_secret_key(self, data: bytes) -> Any:
        return self._mechanism(self._name, data)

    def export_secret_key(self, key: Any) -> bytes | None:
        return bytes(key.export_secret_key())
