"""What the operator lets this agent serve and reach: the `[tls]` table of agent.toml."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field, IPvAnyAddress

from pqlab_core.errors import InputError, quoted
from pqlab_core.model import Request
from pqlab_core.tls.target import CONNECTIONS_PER_SECOND

_RULE = re.compile(r"(?:\[([^\]]+)\]|([^:\[\]]+))(?::([0-9]{1,5}|\*))?")
_NAME = re.compile(r"(\*\.)?([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*")


@dataclass(frozen=True)
class TargetRule:
    """A name, `*.domain`, an address or a network, with a port (443 by default) or `*`."""

    where: str | ipaddress.IPv4Network | ipaddress.IPv6Network
    port: int | None

    @classmethod
    def parse(cls, text: str) -> "TargetRule":
        if match := _RULE.fullmatch(text.strip().lower()):
            where, port = match[1] or match[2], None if match[3] == "*" else int(match[3] or 443)
            try:
                return cls(where if _NAME.fullmatch(where) else ipaddress.ip_network(where), port)
            except ValueError:
                pass
        examples = "example.com, *.example.com:8443 or 10.0.0.0/24:*"
        raise InputError(f"the TLS target {quoted(text)} is not like {examples}")


def _rule(text: str) -> str:
    TargetRule.parse(text)
    return text


class TlsSettings(Request):
    serve: bool = Field(default=False, description="Be the server of runs between two agents.")
    address: IPvAnyAddress | None = Field(default=None, description="To listen on.")
    public_address: IPvAnyAddress | None = Field(default=None, description="Behind a NAT.")
    port: int = Field(default=0, ge=0, le=65_535, description="TCP and UDP. 0: any free one.")
    interfaces: list[str] = Field(default=[], description="Those that a run may bind to.")
    targets: list[Annotated[str, AfterValidator(_rule)]] = []
    target_rate: float = Field(default=CONNECTIONS_PER_SECOND, ge=0.1, le=1000)

    user_is_here: ClassVar[bool] = False


class CommandLineSettings(TlsSettings):
    """A user at the command line could reach any target anyway. No file can ask for this."""

    user_is_here = True
