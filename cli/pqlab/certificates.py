"""A private CA and the server's certificate, for HTTPS and Redis."""

import ipaddress
import socket
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from pqlab_workers.files import write_private, write_whole

CA_LIFETIME = timedelta(days=20 * 365)
# Apple's systems refuse anything over 825 days.
CERTIFICATE_LIFETIME = timedelta(days=820)
_PEM = serialization.Encoding.PEM


@dataclass(frozen=True)
class TlsFiles:
    certificate: Path
    key: Path
    # Null: a CA that machines trust already.
    ca: Path | None


def issue(folder: Path, names: list[str]) -> TlsFiles:
    """A new certificate every time, from a CA that is made once, since agents pin it."""
    ca_file, ca_key_file = folder / "ca.pem", folder / "ca.key"
    if not ca_file.exists():
        _make_ca(ca_file, ca_key_file)
    ca = x509.load_pem_x509_certificate(ca_file.read_bytes())
    ca_key = serialization.load_pem_private_key(ca_key_file.read_bytes(), None)
    assert isinstance(ca_key, ec.EllipticCurvePrivateKey)
    key = ec.generate_private_key(ec.SECP256R1())
    alternatives = x509.SubjectAlternativeName(
        [_general_name(each) for each in dict.fromkeys(names)]
    )
    certificate = (
        _builder(_name("pqlab server"), ca.subject, key, CERTIFICATE_LIFETIME, is_ca=False)
        .add_extension(alternatives, critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()), critical=False
        )
        .sign(ca_key, hashes.SHA256())
    )
    files = TlsFiles(folder / "server.pem", folder / "server.key", ca_file)
    _write_key(files.key, key)
    write_whole(files.certificate, certificate.public_bytes(_PEM))
    return files


def own_names() -> list[str]:
    """The names and addresses by which this machine may be reached."""
    host = socket.gethostname()
    names = [host, f"{host.partition('.')[0]}.local"] if host.isascii() else []
    addresses = [
        each.address.partition("%")[0]
        for interface in psutil.net_if_addrs().values()
        for each in interface
        if each.family in (socket.AF_INET, socket.AF_INET6)
    ]
    return ["localhost", "127.0.0.1", *names, *addresses]


def fingerprint(ca_file: Path) -> str:
    certificate = x509.load_pem_x509_certificate(ca_file.read_bytes())
    return certificate.fingerprint(hashes.SHA256()).hex(":").upper()


def _make_ca(ca_file: Path, key_file: Path) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    name = _name(f"pqlab CA {x509.random_serial_number() % 16**8:08x}")
    certificate = _builder(name, name, key, CA_LIFETIME, is_ca=True).sign(key, hashes.SHA256())
    _write_key(key_file, key)
    write_whole(ca_file, certificate.public_bytes(_PEM))


def _builder(
    subject: x509.Name,
    issuer: x509.Name,
    key: ec.EllipticCurvePrivateKey,
    lifetime: timedelta,
    is_ca: bool,
) -> x509.CertificateBuilder:
    usage = x509.KeyUsage(
        digital_signature=not is_ca,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=is_ca,
        crl_sign=is_ca,
        encipher_only=False,
        decipher_only=False,
    )
    # A Raspberry Pi has no clock of its own, and can wake up behind.
    start = datetime.now(UTC) - timedelta(days=2)
    return (
        x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + lifetime)
        .add_extension(x509.BasicConstraints(is_ca, 0 if is_ca else None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)


def _write_key(path: Path, key: ec.EllipticCurvePrivateKey) -> None:
    pem = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_private(path, pem.decode())
