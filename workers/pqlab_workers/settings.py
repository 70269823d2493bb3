"""The operator's settings. Paths and libraries come from here, never from a spec."""

import ipaddress
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import platformdirs
import tomlkit
from pydantic import AfterValidator, Field, IPvAnyAddress, ValidationError

from pqlab_core.environment import Environment
from pqlab_core.errors import InputError, explain_problem, quoted
from pqlab_core.model import Name, Request, Text
from pqlab_core.notes import Note
from pqlab_core.tls.spec import OPERATORS_NAME
from pqlab_core.tls.target import CONNECTIONS_PER_SECOND, Host, PagePath
from pqlab_workers.files import write_whole

LibraryName = Annotated[str, Field(pattern=OPERATORS_NAME)]
_RULE = re.compile(r"(?:\[([^\]]+)\]|([^:\[\]]+))(?::([0-9]{1,5}|\*))?")
_NAME = re.compile(r"(\*\.)?([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*")


class AgentEnvironment(Environment):
    agent_config: Path = Field(
        default_factory=lambda: platformdirs.user_config_path("pqlab") / "agent.toml"
    )
    # Not the user's temporary folder, which differs between users and services.
    lock_file: Path = Path("/tmp/pqlab-measuring.lock")


class RegisteredLibrary(Request):
    kind: Literal["liboqs", "openssl", "source"]
    path: Path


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


class ServerCommand(Request):
    """The operator's own server, which a run may choose by name."""

    command: str = Field(min_length=1, description="For `sh`, with {host} and {port} to fill in.")
    ca: Path | None = Field(default=None, description="Null: the system's roots.")
    server_name: Host = "localhost"
    path: PagePath = "/"
    folder: Path = Field(default=Path(), description="Where the command runs.")


class ClientCertificate(Request):
    cert: Path
    key: Path | None = Field(default=None, description="Null: in the certificate's file.")
    targets: list[Annotated[str, AfterValidator(_rule)]] = Field(
        default=[], description="The sites that it may be presented to."
    )


class TlsSettings(Request):
    """The `[tls]` table: what the operator lets this agent serve and reach."""

    serve: bool = Field(default=False, description="Be the server of runs between two agents.")
    address: IPvAnyAddress | None = Field(default=None, description="To listen on.")
    public_address: IPvAnyAddress | None = Field(default=None, description="Behind a NAT.")
    port: int = Field(default=0, ge=0, le=65_535, description="TCP and UDP. 0: any free one.")
    interfaces: list[str] = Field(default=[], description="Those that a run may bind to.")
    targets: list[Annotated[str, AfterValidator(_rule)]] = []
    target_rate: float = Field(default=CONNECTIONS_PER_SECOND, ge=0.1, le=1000)
    servers: dict[LibraryName, ServerCommand] = {}
    client_certificates: dict[LibraryName, ClientCertificate] = {}

    user_is_here: ClassVar[bool] = False

    @property
    def folder(self) -> Path:
        """Where relative paths start."""
        return settings_path().parent.absolute()


class CommandLineSettings(TlsSettings):
    """A user at the command line could reach any target anyway. No file can ask for this."""

    user_is_here = True


class MeterSettings(Request):
    """A command that prints watts, a reading a line. If it ends, it is run again."""

    command: list[Text] = Field(min_length=1)
    name: Name = "External meter"
    leaves_out: Text = Note.OUTSIDE_METER.text()
    interval_seconds: float = Field(default=1, ge=0.01, le=10)
    format: Literal["watts", "powermetrics"] = "watts"


class TelemetrySettings(Request):
    """The `[telemetry]` table."""

    sensor: Literal["auto", "meter", "hwmon", "pmic", "rapl", "powermetrics", "none"] = "auto"
    meter: MeterSettings | None = None
    hwmon_device: Name | None = None
    watts_per_busy_core: float | None = Field(default=None, gt=0, le=1000)
    window_seconds: float = Field(default=2, ge=0.1, le=600)
    cool_below_celsius: float | None = Field(default=None, ge=10, le=120)
    cool_at_most_seconds: float = Field(default=300, gt=0, le=3600)
    # A container sees the host's sensors only where they are mounted for it.
    sysfs: Path = Path("/sys")


class OperatorSettings(Request):
    libraries: dict[LibraryName, RegisteredLibrary] = {}
    hang_seconds: float = Field(default=60, gt=0)
    tls: TlsSettings = TlsSettings()
    telemetry: TelemetrySettings = TelemetrySettings()


def settings_path() -> Path:
    return AgentEnvironment.read().agent_config


def load_settings() -> OperatorSettings:
    path = settings_path()
    try:
        return OperatorSettings.model_validate(tomllib.loads(_text(path)))
    except ValidationError as error:
        problem = error.errors()[0]
        table = ".".join([part for part in problem["loc"] if isinstance(part, str)][:-1])
        where = f"{path}, [{table}]" if table else path
        raise InputError(f"{where}: {explain_problem(problem)[1]}") from None
    except (tomllib.TOMLDecodeError, UnicodeError, OSError) as error:
        raise InputError(f"{path}: {error}") from None


def save_library(name: str, library: RegisteredLibrary | None) -> None:
    """Add an entry, or remove it when `library` is None. The operator's comments stay."""
    path = settings_path()
    document = tomlkit.parse(_text(path))
    libraries = document.setdefault("libraries", tomlkit.table(is_super_table=True))
    if library is None:
        del libraries[name]
    else:
        libraries[name] = library.model_dump(mode="json")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, tomlkit.dumps(document).encode())


def _text(path: Path) -> str:
    # Windows editors start a file with a byte-order mark.
    return path.read_text(encoding="utf-8-sig") if path.exists() else ""
