"""Which addresses this agent may use, by its operator's settings."""

import socket
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import psutil

from pqlab_core.errors import InputError, quoted
from pqlab_core.tls.target import Target
from pqlab_workers.settings import TargetRule, TlsSettings

Address = IPv4Address | IPv6Address
LOOPBACK = IPv4Address("127.0.0.1")


def target_addresses(target: Target, settings: TlsSettings) -> list[Address]:
    """The name is resolved once, and the engine is given only addresses that were checked."""
    if settings.user_is_here:
        return _resolve(target)
    names, networks = _rules_for(target.port, settings.targets)
    named = _matches(names, target.host)
    remedy = "its operator can add it to `targets` under [tls] in agent.toml"
    if not named and not networks:
        raise InputError(f"this agent may not connect to {target.authority}; {remedy}")
    # Whoever controls a name could point it inside this network, so that takes a rule of its own.
    allowed = [
        address
        for address in _resolve(target)
        if is_ordinary(address)
        and ((named and address.is_global) or any(address in each for each in networks))
    ]
    if not allowed:
        raise InputError(
            f"this agent may not connect to the address of {target.authority}; {remedy}"
        )
    return allowed


def certificate_recipients(
    name: str | None, target: Target, addresses: list[Address], settings: TlsSettings
) -> list[Address]:
    """Those of a target's addresses to which the client certificate `name` may be presented."""
    if settings.user_is_here or not (certificate := settings.client_certificates.get(name or "")):
        return addresses
    names, networks = _rules_for(target.port, certificate.targets)
    # One address may serve many sites, among which the server name chooses.
    if _matches(names, target.host) and _matches(names, target.server_name or target.host):
        return addresses
    if allowed := [address for address in addresses if any(address in each for each in networks)]:
        return allowed
    site = target.authority + (f" as {target.server_name}" if target.server_name else "")
    raise InputError(
        f"this agent may not present the client certificate {name} to {site}; its operator can "
        f"add that site to `targets` under [tls.client_certificates.{name}] in agent.toml"
    )


def connection_interval(address: Address, settings: TlsSettings) -> float:
    """The seconds between connections to a target. A user's own machine needs none."""
    return 0 if settings.user_is_here and address.is_loopback else 1 / settings.target_rate


def is_ordinary(address: Address) -> bool:
    """A cloud's metadata service is link-local, and no rule opens it."""
    return not (address.is_link_local or address.is_multicast or address.is_unspecified)


def unmapped(address: Address) -> Address:
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address


def interface_address(name: str, settings: TlsSettings, version: int | None = None) -> Address:
    if not settings.user_is_here and name not in settings.interfaces:
        raise InputError(
            f"this agent may not bind to {quoted(name)}; "
            "its operator can add it to `interfaces` under [tls] in agent.toml"
        )
    for address in _addresses_of(name):
        if version in (None, address.version):
            return address
    wanted = f"an IPv{version} address" if version else "an address"
    raise InputError(f"this machine has no interface {quoted(name)} with {wanted}")


def listening_address(interface: str | None, settings: TlsSettings) -> Address:
    if interface:
        return interface_address(interface, settings)
    if settings.address:
        return settings.address
    running = [name for name, state in psutil.net_if_stats().items() if state.isup]
    found = (each for name in running for each in _addresses_of(name) if not each.is_loopback)
    return min(found, key=lambda address: address.version, default=LOOPBACK)


def _rules_for(port: int, rules: list[str]) -> tuple[list[str], list[IPv4Network | IPv6Network]]:
    places = [rule.where for rule in map(TargetRule.parse, rules) if rule.port in (None, port)]
    names = [place for place in places if isinstance(place, str)]
    return names, [place for place in places if not isinstance(place, str)]


def _matches(names: list[str], host: str) -> bool:
    return any(host.endswith(name[1:]) if name.startswith("*.") else host == name for name in names)


def _resolve(target: Target) -> list[Address]:
    try:
        found = socket.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
    except OSError as error:
        raise InputError(f"{target.host} cannot be resolved: {error.strerror}") from None
    return list(dict.fromkeys(unmapped(ip_address(entry[4][0])) for entry in found))


def _addresses_of(interface: str) -> list[Address]:
    entries = psutil.net_if_addrs().get(interface, [])
    families = (socket.AF_INET, socket.AF_INET6)
    found = (ip_address(entry.address) for entry in entries if entry.family in families)
    return sorted(filter(is_ordinary, found), key=lambda address: address.version)
