"""Makes a wheel that holds the engine, both liboqs builds, the dashboard and the migrations."""

import platform
import sys
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # `make build` fills the checkout itself.
        sys.path.insert(0, self.root)
        from tools.build import package

        package.build_all()
        included = build_data["force_include"]
        included[str(package.NATIVE)] = "pqlab_workers/_native"
        included["migrations"] = "pqlab_backend/_migrations"
        if not package.agent_only():
            included[str(package.STATIC)] = "pqlab_backend/_static"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag()}"


def platform_tag() -> str:
    if sys.platform == "darwin":
        # Python may be a universal binary, but the engine is built for this CPU only.
        return f"macosx_{platform.mac_ver()[0].split('.')[0]}_0_{platform.machine()}"
    return sysconfig.get_platform().replace("-", "_").replace(".", "_")
