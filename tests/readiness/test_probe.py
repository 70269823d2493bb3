import pytest

from pqlab_core.errors import InputError
from pqlab_core.readiness.readers.probe import read_probe
from tests.readiness.support import handshake_row


def visit(kex, status, error):
    return handshake_row(kex, "ECDSA-P256", None, target="shop:443", status=status, error=error)


def test_an_empty_probe_names_its_failure_and_not_a_refused_group():
    refused = visit("ML-KEM-768", "unsupported", "shop:443 does not accept it")
    untrusted = visit("X25519", "failed", "the chain does not lead to a trusted CA")
    with pytest.raises(InputError, match="trusted CA"):
        read_probe([refused, untrusted])
    with pytest.raises(InputError, match=r"none of the TLS 1\.3 groups"):
        read_probe([refused])
