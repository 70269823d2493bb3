"""The platform that native code is compiled for."""

import platform
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field

# The first release for Apple Silicon. Unset, compilers would target the building Mac's own.
MACOS_MINIMUM = "11.0"


@dataclass(frozen=True)
class Target:
    machine: str
    library_suffix: str
    environment: Mapping[str, str] = field(default_factory=dict)
    # The rest are for cross-compiling.
    c_compiler: str | None = None
    cargo: str | None = None
    rust_triple: str | None = None
    cmake_flags: tuple[str, ...] = ()

    def named(self, step: str) -> str:
        return f"{step}-{self.machine}" if self.rust_triple else step


HOST = (
    Target(platform.machine(), "dylib", {"MACOSX_DEPLOYMENT_TARGET": MACOS_MINIMUM})
    if sys.platform == "darwin"
    else Target(platform.machine(), "so")
)
