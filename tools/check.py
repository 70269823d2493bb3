"""`make test`: every checker and every test suite, installing what they need."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from tools import test_programs
from tools.build import engine, frontend, toolchain
from tools.build.cache import ROOT
from tools.build.liboqs import ENGINE

BIN = Path(sys.executable).parent


def main() -> int:
    cargo, npm, rust = toolchain.cargo(), toolchain.npm(), engine.cargo_environment()
    frontend.install_packages()
    engine.forget_own_artifacts()
    checks = [
        step("ruff", [BIN / "ruff", "check"]),
        step("ruff format", [BIN / "ruff", "format", "--check"]),
        step("mypy", [BIN / "mypy"]),
        step("import direction", [BIN / "lint-imports", "--no-cache"]),
        step("rustfmt", [cargo, "fmt", "--check"], ENGINE),
        step(
            "clippy",
            [cargo, "clippy", "--release", "--locked", "--all-targets", "--", "-D", "warnings"],
            ENGINE,
            rust,
        ),
        step("API types", [sys.executable, "-m", "tools.api_types", "--check"]),
        step("TypeScript", [npm, "run", "--silent", "typecheck"], frontend.FRONTEND),
        step("frontend lint", [npm, "run", "--silent", "lint"], frontend.FRONTEND),
    ]
    if "--lint-only" not in sys.argv:
        checks += [
            step("cargo test", [cargo, "test", "--release", "--locked"], ENGINE, rust),
            step("Vitest", [npm, "test", "--silent"], frontend.FRONTEND),
            step(
                "pytest",
                [BIN / "pytest", "-q", "-n2", "--dist=loadfile"],
                environment=test_programs.prepare(),
            ),
        ]
    failed = [name for name, passed in checks if not passed]
    print(f"\nFailed: {', '.join(failed)}" if failed else "\nEvery check passed.")
    return int(bool(failed))


def step(
    name: str,
    command: Sequence[str | Path],
    cwd: Path = ROOT,
    environment: Mapping[str, str] | None = None,
) -> tuple[str, bool]:
    print(f"\n== {name}", flush=True)
    started = time.monotonic()
    code = subprocess.run(command, cwd=cwd, env={**os.environ, **(environment or {})}).returncode
    print(
        f"== {name}: {'FAILED' if code else 'ok'} in {time.monotonic() - started:.0f} s", flush=True
    )
    return name, code == 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except toolchain.BuildError as error:
        sys.exit(f"pqlab test: {error}")
