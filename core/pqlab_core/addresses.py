"""Host names and URLs."""

import ipaddress
from urllib.parse import urlsplit

from pqlab_core.errors import InputError, quoted


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def origin(url: str) -> str:
    """A server's address as a browser's Origin header spells it."""
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname or "", parts.port
    except ValueError:
        host = ""
    plain = host.isascii() and all(each.isalnum() or each in ".-_:" for each in host)
    if not host or not plain or parts.scheme not in ("http", "https"):
        raise InputError(f"{quoted(url)} is not a server's address, such as https://pqlab.lan:8443")
    if parts.path.strip("/") or parts.query or parts.username:
        raise InputError(f"give the address of {host} alone, with no path, query or password")
    usual = {"http": 80, "https": 443}[parts.scheme]
    return f"{parts.scheme}://{host_and_port(host, port or usual).removesuffix(f':{usual}')}"
