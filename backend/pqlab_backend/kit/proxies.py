"""Takes a request's client address and scheme from the headers of a trusted reverse proxy.

Every user of the server's machine can connect from that machine's addresses, so a proxy there
must also send a secret.
"""

import logging
import secrets
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import psutil
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from pqlab_backend.settings import Settings

log = logging.getLogger(__name__)
SECRET_FILE, SECRET_HEADER = "proxy-secret", "X-Proxy-Secret"
Address = IPv4Address | IPv6Address


class ProxyHeaders:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self._settings = app, settings
        self._networks = [ip_network(each) for each in settings.proxies]
        self._own_addresses = {
            _parsed(each.address.partition("%")[0])
            for interface in psutil.net_if_addrs().values()
            for each in interface
            if each.family in (socket.AF_INET, socket.AF_INET6)
        }
        self._has_warned = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        peer = _parsed(scope["client"][0]) if scope.get("client") else None
        if peer and self._is_proxy(peer):
            headers = Headers(scope=scope)
            if (scheme := headers.get("x-forwarded-proto", "").strip()) in ("http", "https"):
                scope["scheme"] = scheme
            hops = ",".join(headers.getlist("x-forwarded-for"))
            if hops and (not self._is_local(peer) or self._has_secret(headers)):
                scope["client"] = (str(self._client(peer, hops.split(","))), 0)
        await self.app(scope, receive, send)

    def _client(self, client: Address, hops: list[str]) -> Address:
        """Each proxy appends its own client, and anything further left is that client's claim."""
        for hop in map(_parsed, reversed(hops)):
            client = hop or client
            if hop is None or self._is_local(hop) or not self._is_proxy(hop):
                break
        return client

    def _is_proxy(self, address: Address) -> bool:
        return any(address in network for network in self._networks)

    def _is_local(self, address: Address) -> bool:
        return address.is_loopback or address in self._own_addresses

    def _has_secret(self, headers: Headers) -> bool:
        given, secret = headers.get(SECRET_HEADER, "").strip(), self._settings.proxy_secret
        if secret and secrets.compare_digest(given.encode(), secret.encode()):
            return True
        if not self._has_warned:
            self._has_warned = True
            log.warning(
                "X-Forwarded-For is ignored, because a proxy on this machine must also send the "
                "contents of %s in the header %s",
                self._settings.data_dir / SECRET_FILE,
                SECRET_HEADER,
            )
        return False


def _parsed(text: str) -> Address | None:
    """Some proxies add the client's port."""
    text = text.strip()
    has_port = text.count(":") == 1 or "]:" in text
    try:
        address = ip_address((text.rpartition(":")[0] if has_port else text).strip("[]"))
    except ValueError:
        return None
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address
