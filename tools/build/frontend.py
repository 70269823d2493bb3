"""Builds the dashboard."""

from pathlib import Path

from tools.build import toolchain
from tools.build.cache import ROOT, cached, digest, files_under

FRONTEND = ROOT / "frontend"


def build() -> Path:
    """A folder that holds `index.html` and its assets."""
    settings = [path for path in FRONTEND.iterdir() if path.is_file()]
    sources = [*settings, *files_under(FRONTEND / "src"), *files_under(FRONTEND / "public")]
    return cached("dashboard", digest([], sources), compile_into)


def compile_into(output: Path) -> None:
    install_packages()
    command = [toolchain.npm(), "run", "build", "--", "--outDir", str(output), "--emptyOutDir"]
    toolchain.run(command, cwd=FRONTEND)


def install_packages() -> None:
    wanted = digest([], [FRONTEND / "package-lock.json"])
    stamp = FRONTEND / "node_modules/.pqlab-lock"
    if not stamp.exists() or stamp.read_text() != wanted:
        command = [toolchain.npm(), "ci", "--include=dev", "--no-audit", "--no-fund"]
        toolchain.run(command, cwd=FRONTEND)
        stamp.write_text(wanted)
