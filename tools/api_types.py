"""Generates the dashboard's API types from the OpenAPI document, or checks that they are fresh."""

import argparse
import sys
import tempfile
from pathlib import Path

from tools.build import toolchain
from tools.build.cache import ROOT
from tools.build.frontend import FRONTEND, install_packages

COMMITTED = FRONTEND / "src/api/schema.gen.ts"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the file is stale")
    check = parser.parse_args().check
    try:
        types = generate()
    except toolchain.BuildError as error:
        sys.exit(f"pqlab api-types: {error}")
    if not check:
        COMMITTED.write_bytes(types)
    elif not COMMITTED.exists() or COMMITTED.read_bytes() != types:
        sys.exit(f"{COMMITTED.relative_to(ROOT)} is stale: run `make api-types` and commit it")


def generate() -> bytes:
    install_packages()
    with tempfile.TemporaryDirectory() as scratch:
        document, types = Path(scratch, "openapi.json"), Path(scratch, "types.ts")
        document.write_text(toolchain.run([sys.executable, "-m", "pqlab_backend.openapi"]))
        generator = FRONTEND / "node_modules/.bin/openapi-typescript"
        toolchain.run([generator, document, "--output", types], cwd=FRONTEND)
        return types.read_bytes()


if __name__ == "__main__":
    main()
