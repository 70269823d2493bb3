from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding


def certificate_pem(days_left, lifetime_days=365, issuer="Example CA"):
    key, name = ed25519.Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string(f"CN={issuer}")
    end = datetime.now(UTC) + timedelta(days=days_left, minutes=10)
    start = end - timedelta(days=lifetime_days)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, start, end)
    return builder.sign(key, None).public_bytes(Encoding.PEM).decode()
