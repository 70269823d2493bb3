import sys

from tools.build.package import build_all
from tools.build.toolchain import BuildError

try:
    build_all()
except BuildError as error:
    sys.exit(f"pqlab build: {error}")
