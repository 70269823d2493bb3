"""The spec and row types of every workload, and the document that holds a job's results."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from pqlab_core.host import Host
from pqlab_core.measurement import Samples
from pqlab_core.model import FIRST_FAULT, Record
from pqlab_core.polymul.row import PolymulRow
from pqlab_core.polymul.spec import PolymulSpec
from pqlab_core.primitives.row import PrimitiveRow
from pqlab_core.primitives.spec import PrimitivesSpec
from pqlab_core.shor.row import ShorRow
from pqlab_core.shor.spec import ShorSpec
from pqlab_core.tls.row import TlsRow
from pqlab_core.tls.spec import TlsSpec


class _Sampled(Record):
    samples: Annotated[list[Samples], FIRST_FAULT] | None = None


class SampledPrimitiveRow(_Sampled, PrimitiveRow):
    pass


class SampledTlsRow(_Sampled, TlsRow):
    pass


class SampledPolymulRow(_Sampled, PolymulRow):
    pass


class SampledShorRow(_Sampled, ShorRow):
    pass


def _primitives_by_default(given: object) -> object:
    return {"workload": "primitives", **given} if isinstance(given, dict) else given


_BY_WORKLOAD = Field(discriminator="workload")
_DEFAULT = BeforeValidator(_primitives_by_default)

# A new workload joins these three unions.
Spec = Annotated[PrimitivesSpec | TlsSpec | PolymulSpec | ShorSpec, _BY_WORKLOAD, _DEFAULT]
Row = Annotated[PrimitiveRow | TlsRow | PolymulRow | ShorRow, _BY_WORKLOAD, _DEFAULT]
SampledRow = Annotated[
    SampledPrimitiveRow | SampledTlsRow | SampledPolymulRow | SampledShorRow, _BY_WORKLOAD, _DEFAULT
]


class ResultDocument(Record):
    format: Literal[1] = 1
    host: Host
    spec: Spec
    started_at: datetime
    finished_at: datetime
    measurements: Annotated[list[SampledRow], FIRST_FAULT]
