"""The server's socket, and the TLS on it."""

import ipaddress
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from pqlab import certificates
from pqlab.certificates import TlsFiles
from pqlab_core.addresses import host_and_port, is_loopback
from pqlab_core.errors import InputError, quoted


@dataclass(frozen=True)
class ListenOptions:
    host: str
    port: int
    public_url: str | None
    # Asked for with --https. Beyond loopback it is also the default.
    own_ca: bool
    given_tls: TlsFiles | None
    # With a proxy in front: the CA of the proxy's certificate.
    ca_file: Path | None
    # The networks whose X-Forwarded-For and X-Forwarded-Proto are believed.
    proxies: tuple[str, ...] = ()
    # Whether to open the dashboard, where someone is there to see it.
    browser: bool = False

    @property
    def shared(self) -> bool:
        return bool(self.public_url or self.proxies) or not is_loopback(self.host)

    def bind(self) -> socket.socket:
        try:
            address = ipaddress.ip_address("127.0.0.1" if self.host == "localhost" else self.host)
        except ValueError:
            raise InputError(
                f"--host {quoted(self.host)} is not an IP address; 0.0.0.0 is every interface"
            ) from None
        family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
        try:
            listener = socket.create_server(
                (str(address), self.port), family=family, dualstack_ipv6=self.host == "::"
            )
        except OSError as error:
            reason = (error.strerror or "").partition(" (")[0]
            where = host_and_port(self.host, self.port)
            raise InputError(f"cannot listen on {where}: {reason}; try another --port") from None
        # Accepted sockets inherit it. Without it, every reply on a kept connection waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener

    def tls(self, data_dir: Path) -> TlsFiles | None:
        by_default = not (is_loopback(self.host) or self.given_tls or self.proxies)
        if by_default and (self.public_url or "").startswith("http:"):
            raise InputError(
                "on any address but loopback pqlab serves HTTPS, so --url must start with "
                "https://; if a reverse proxy is in front of it, give its address with --proxy"
            )
        if by_default and self.ca_file:
            raise InputError("--ca-file is for --tls-cert, or for a proxy named with --proxy")
        if self.own_ca or by_default:
            public = [urlsplit(self.public_url).hostname or ""] if self.public_url else []
            return certificates.issue(data_dir / "tls", [*public, *certificates.own_names()])
        if files := self.given_tls:
            try:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(files.certificate, files.key, password="")
            except ssl.SSLError:
                raise InputError(
                    "--tls-cert and --tls-key must be a PEM chain and its unencrypted PEM key"
                ) from None
        return self.given_tls


def proxy_networks(given: list[str]) -> tuple[str, ...]:
    networks = []
    for each in given:
        try:
            network = ipaddress.ip_network(each, strict=False)
        except ValueError:
            raise InputError(
                f"--proxy {quoted(each)} is not an IP address or a network such as 10.0.0.0/24"
            ) from None
        if network.prefixlen == 0:
            raise InputError(f"--proxy {each} would let anyone forge their address; name the proxy")
        networks.append(str(network))
    return tuple(networks)


def local_url(listener: socket.socket, tls: TlsFiles | None) -> str:
    """Where this machine itself reaches the server."""
    host, port = listener.getsockname()[:2]
    host = "127.0.0.1" if ipaddress.ip_address(host).is_unspecified else host
    return f"{'https' if tls else 'http'}://{host_and_port(host, port)}"
