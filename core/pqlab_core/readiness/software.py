"""What a system runs, from text such as "nginx 1.28 on OpenSSL 3.5" or "OpenSSH_9.6p1"."""

import re
from dataclasses import dataclass
from functools import lru_cache

from pqlab_core.readiness.uses import Protocol

Version = tuple[int, ...]

OPENSSL, OPENSSH, RUSTLS = "OpenSSL", "OpenSSH", "rustls"
# Each with its other names, and the protocol that it speaks.
_PRODUCTS: dict[str, tuple[str, Protocol | None]] = {
    "nginx": ("openresty|freenginx", "tls"),
    "Apache": ("(?:apache )?httpd|apache2|apache http server", "tls"),
    "HAProxy": ("", "tls"),
    "Caddy": ("", "tls"),
    "Go": ("golang", "tls"),
    "Java": ("(?:open)?jdk|jre|jsse|temurin|corretto", "tls"),
    **dict.fromkeys(("Postfix", "Exim", "Dovecot", "PostgreSQL"), ("", "tls")),
    OPENSSH: ("sshd", "ssh"),
    "Dropbear": ("", "ssh"),
    "strongSwan": ("swanctl", "ikev2"),
    "Libreswan": ("", "ikev2"),
    "OpenVPN": ("", "tls"),
    "WireGuard": ("", None),
}
OTHER_VPNS = ("OpenVPN", "WireGuard")
_LIBRARIES = (OPENSSL, RUSTLS, "AWS-LC", "BoringSSL", "LibreSSL", "GnuTLS", "wolfSSL", "liboqs")
# Servers that do not run on OpenSSL unless the inventory says so.
_IMPLIED_PRODUCTS = {"Java": "tomcat|coyote|jetty|kafka|cassandra|activemq"}
_IMPLIED_LIBRARIES = {"BoringSSL": "envoy", "Schannel": "iis|microsoft-httpapi"}
# Apache is a foundation too, and its other servers run on Java.
_NOT_HTTPD = re.compile(r"apache[ -](?=tomcat|coyote|kafka|cassandra|traffic|activemq)")


@dataclass(frozen=True)
class Release:
    name: str
    # Empty if nobody has said.
    version: Version = ()

    @property
    def series(self) -> Version:
        """Releases of one series run the same cryptography."""
        return self.version[:2]

    def __str__(self) -> str:
        return f"{self.name} {'.'.join(map(str, self.version))}".strip()


@dataclass(frozen=True)
class Software:
    """Both are null where the text names nothing that pqlab knows."""

    product: Release | None
    library: Release | None

    @property
    def protocol(self) -> Protocol | None:
        return _PRODUCTS[self.product.name][1] if self.product else None

    @property
    def stack(self) -> Release | None:
        """What does its handshakes."""
        return self.product if self.protocol == "ssh" else self.library


@lru_cache(maxsize=1024)
def read_software(text: str | None) -> Software:
    words = _NOT_HTTPD.sub("", (text or "").lower())
    products = {name: others for name, (others, _) in _PRODUCTS.items()}
    product, library = _first(words, products), _first(words, dict.fromkeys(_LIBRARIES, ""))
    if not (product or library):
        # The version that follows such a name is the server's, and not that of what it runs on.
        product, library = (
            found and Release(found.name)
            for found in (_first(words, _IMPLIED_PRODUCTS), _first(words, _IMPLIED_LIBRARIES))
        )
    return Software(product, library)


def version_in(text: str) -> Version:
    found = re.search(r"\d{1,6}(?:\.\d{1,6}){0,3}", text)
    return tuple(map(int, found[0].split("."))) if found else ()


def _first(words: str, known: dict[str, str]) -> Release | None:
    found = []
    for name, others in known.items():
        spellings = "|".join(filter(None, (others, name.lower())))
        pattern = rf"(?<![a-z0-9])(?:{spellings})(?![a-z])(?:[ /_-]*(?:v|version |se )?(\d[\d.]*))?"
        if match := re.search(pattern, words):
            found.append((match.start(), Release(name, version_in(match[1] or ""))))
    return min(found, key=lambda each: each[0])[1] if found else None
