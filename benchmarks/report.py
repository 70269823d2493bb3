"""What the benchmarks share: the product's own command, and a line per target."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from pqlab_core.primitives.row import PrimitiveRow
from pqlab_core.stats import Estimate
from pqlab_core.workloads import ResultDocument

PQLAB = Path(sys.executable).with_name("pqlab")


@dataclass(frozen=True)
class Result:
    what: str
    figure: str
    target: str
    met: bool

    def __str__(self) -> str:
        return f"{'met   ' if self.met else 'MISSED'} {self.what}: {self.figure} ({self.target})"


def bench(*arguments: str) -> list[PrimitiveRow]:
    command = [str(PQLAB), "bench", "primitives", *arguments, "--format", "json", "--no-samples"]
    done = subprocess.run(command, check=True, capture_output=True)
    rows = ResultDocument.model_validate_json(done.stdout).measurements
    return [row for row in rows if isinstance(row, PrimitiveRow)]


def with_interval(ratio: Estimate) -> str:
    assert ratio.interval
    return f"{ratio.value:.3f}, 95% interval {ratio.interval[0]:.3f} to {ratio.interval[1]:.3f}"
