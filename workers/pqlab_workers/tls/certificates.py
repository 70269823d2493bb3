"""The certificates that a site is trusted by, and those that it sends."""

import ssl
from pathlib import Path
from typing import TYPE_CHECKING

import certifi

from pqlab_core.tls import codepoints
from pqlab_core.tls.row import SiteCertificate
from pqlab_core.tls.target import Target, certificates_in

# Imported where it is used: only a site's runs need it, and it stays in an agent's memory.
if TYPE_CHECKING:
    from cryptography import x509

_UNKNOWN = "unknown"
_CLASSICAL_SIGNATURES = {"1.2.840.113549.1.1.": "RSA", "1.2.840.10045.4.": "ECDSA"}


def roots_for(target: Target) -> list[str]:
    """As DER, in hexadecimal."""
    pem = target.ca_pem
    if pem is None:
        bundle = ssl.get_default_verify_paths().cafile or certifi.where()
        pem = Path(bundle).read_text(encoding="utf-8", errors="replace")
    return [der.hex() for der in certificates_in(pem)]


def describe(der: bytes) -> SiteCertificate:
    """A site may send a certificate that the chain does not need and that nothing can read."""
    from cryptography import x509
    from cryptography.exceptions import UnsupportedAlgorithm

    try:
        certificate = x509.load_der_x509_certificate(der)
        signed_with = certificate.signature_algorithm_oid.dotted_string
        families = (
            name for arc, name in _CLASSICAL_SIGNATURES.items() if signed_with.startswith(arc)
        )
        return SiteCertificate(
            subject=_printable(certificate.subject),
            issuer=_printable(certificate.issuer),
            key_algorithm=_key_algorithm(certificate),
            signature_algorithm=codepoints.name_of_oid(signed_with)
            or next(families, signed_with[:99]),
            bytes=len(der),
            not_after=certificate.not_valid_after_utc,
        )
    except (ValueError, TypeError, UnsupportedAlgorithm, x509.InvalidVersion):
        names = dict.fromkeys(
            ("subject", "issuer", "key_algorithm", "signature_algorithm"), _UNKNOWN
        )
        return SiteCertificate(**names, bytes=len(der), not_after=None)


def _key_algorithm(certificate: "x509.Certificate") -> str:
    from cryptography.hazmat.primitives.asymmetric import ec, rsa

    oid = certificate.public_key_algorithm_oid.dotted_string
    if name := codepoints.name_of_oid(oid):
        return name
    key = certificate.public_key()
    if isinstance(key, rsa.RSAPublicKey):
        return f"RSA-{key.key_size}"
    return f"ECDSA-P{key.key_size}" if isinstance(key, ec.EllipticCurvePublicKey) else oid[:99]


def _printable(name: "x509.Name") -> str:
    return "".join(each if each.isprintable() else "?" for each in name.rfc4514_string()[:300])
