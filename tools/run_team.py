"""`make run-team`: finds or installs PostgreSQL and Redis, then starts the stack."""

import os
import sys
from pathlib import Path

from tools import test_programs
from tools.build.toolchain import BuildError

try:
    os.environ.update(test_programs.servers())
except BuildError as error:
    sys.exit(f"pqlab: {error}")
program = str(Path(sys.executable).with_name("pqlab"))
os.execv(program, [program, "team", "up", *sys.argv[1:]])
