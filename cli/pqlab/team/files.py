"""The secrets, certificates and settings that the stack's services start from.

Each service has a folder of its own, so that a container is given only what it needs.
"""

import hashlib
import secrets
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

from pqlab import certificates
from pqlab_core.addresses import host_and_port
from pqlab_workers.files import write_private


@dataclass(frozen=True)
class Addresses:
    # As other machines reach the API.
    public_url: str
    public_redis_port: int
    # As the API reaches them: HOST:PORT.
    postgres: str
    redis: str
    redis_bind: str
    # Further names for the certificate.
    names: list[str]


def prepare(folder: Path, addresses: Addresses) -> None:
    """Secrets and the CA are made once. Everything else is written anew."""
    server, redis = folder / "server", folder / "redis"
    public_host = urlsplit(addresses.public_url).hostname or ""
    inside = urlsplit(f"//{addresses.redis}")
    names = [public_host, inside.hostname or "", *addresses.names]
    tls = certificates.issue(server / "tls", names)
    assert tls.ca
    for file in (tls.certificate, tls.key, tls.ca):
        write_private(redis / file.name, file.read_text())
    write_private(folder / "invitation/ca.pem", tls.ca.read_text())

    database_password = _password(folder / "postgres/password")
    redis_password = _password(server / "redis-password")
    write_private(redis / "redis.conf", _redis_conf(redis, inside.port, addresses, redis_password))
    urls = {
        "database-url": f"postgresql://pqlab:{database_password}@{addresses.postgres}/postgres",
        "broker-url": f"rediss://pqlab:{redis_password}@{addresses.redis}/0"
        f"?ssl_ca_certs={quote(str(tls.ca))}",
        "agent-broker-url": f"rediss://{host_and_port(public_host, addresses.public_redis_port)}/0",
    }
    for name, url in urls.items():
        write_private(server / name, url)


def _password(path: Path) -> str:
    if not path.exists():
        write_private(path, secrets.token_hex(24))
    return path.read_text().strip()


def _redis_conf(folder: Path, port: int | None, addresses: Addresses, password: str) -> str:
    def path(name: str) -> str:
        return '"' + str(folder / name).replace("\\", "\\\\").replace('"', '\\"') + '"'

    # Nothing is saved: messages only wake agents, and the API restores their users.
    return f"""bind {addresses.redis_bind}
port 0
tls-port {port}
tls-cert-file {path("server.pem")}
tls-key-file {path("server.key")}
tls-ca-cert-file {path("ca.pem")}
tls-auth-clients no
protected-mode no
save ""
maxmemory 128mb
loglevel warning
user default off
user pqlab on #{hashlib.sha256(password.encode()).hexdigest()} ~* &* +@all
"""
