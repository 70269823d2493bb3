"""The spec and row types of every workload, and the document that holds a job's results."""

from datetime import datetime
from typing import Literal

from pqlab_core.host import Host
from pqlab_core.measurement import Samples
from pqlab_core.model import Record
from pqlab_core.primitives.row import PrimitiveRow
from pqlab_core.primitives.spec import PrimitivesSpec

# A new workload joins these two, as a union told apart by `workload`.
Spec = PrimitivesSpec
Row = PrimitiveRow


class SampledPrimitiveRow(PrimitiveRow):
    samples: list[Samples] | None = None


class ResultDocument(Record):
    format: Literal[1] = 1
    host: Host
    spec: Spec
    started_at: datetime
    finished_at: datetime
    measurements: list[SampledPrimitiveRow]
