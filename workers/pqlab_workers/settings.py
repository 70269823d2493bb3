"""The operator's settings. Paths and libraries come from here, never from a spec."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Literal

import platformdirs
import tomlkit
from pydantic import Field, ValidationError

from pqlab_core.errors import InputError, explain_problem
from pqlab_core.model import Request
from pqlab_workers.files import write_whole
from pqlab_workers.telemetry.settings import TelemetrySettings
from pqlab_workers.tls.settings import TlsSettings

LibraryName = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9._-]{0,39}$")]


class RegisteredLibrary(Request):
    kind: Literal["liboqs", "openssl"]
    path: Path


class OperatorSettings(Request):
    libraries: dict[LibraryName, RegisteredLibrary] = {}
    hang_seconds: float = Field(default=60, gt=0)
    tls: TlsSettings = TlsSettings()
    telemetry: TelemetrySettings = TelemetrySettings()


def settings_path() -> Path:
    configured = os.environ.get("PQLAB_AGENT_CONFIG")
    return Path(configured) if configured else platformdirs.user_config_path("pqlab") / "agent.toml"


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
