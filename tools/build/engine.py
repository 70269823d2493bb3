"""Builds the Rust engine."""

import platform
import shutil
from pathlib import Path

from tools.build import toolchain
from tools.build.cache import cache_dir, cached, digest, files_under
from tools.build.liboqs import ENGINE


def cargo_environment() -> dict[str, str]:
    return {
        "CARGO_TARGET_DIR": str(cache_dir() / "cargo"),
        "CARGO_BUILD_JOBS": toolchain.parallel_jobs(),
        # Otherwise the crate links any AWS-LC that it finds installed, in place of its own.
        "AWS_LC_SYS_USE_SYSTEM": "0",
    }


def build() -> Path:
    """A folder that holds `pqlab-engine`."""
    sources = [ENGINE / "Cargo.toml", ENGINE / "Cargo.lock", *files_under(ENGINE / "src")]
    return cached("engine", digest([platform.machine()], sources), compile_into)


def compile_into(output: Path) -> None:
    forget_own_artifacts()
    environment = cargo_environment()
    toolchain.run([toolchain.cargo(), "build", "--release", "--locked"], ENGINE, environment)
    shutil.copy(Path(environment["CARGO_TARGET_DIR"]) / "release/pqlab-engine", output)


def forget_own_artifacts() -> None:
    """Checkouts share the target folder, and Cargo judges freshness by file times alone."""
    command = [toolchain.cargo(), "clean", "--release", "-p", "pqlab-engine"]
    toolchain.run(command, ENGINE, cargo_environment())
