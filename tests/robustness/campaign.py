"""How long the fuzzing tests go on. docs/building.md describes the longer campaigns."""

import os

# The number of cases grows with it.
EFFORT = int(os.environ.get("PQLAB_FUZZ_EFFORT", "1"))
SEED = int(os.environ.get("PQLAB_FUZZ_SEED", "0"))
