"""What tells one row of a run from another, so that a pick can find its own."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any, Generic, TypeVar

from pqlab_core.polymul.spec import PolymulSpec, uses_pool
from pqlab_core.primitives.row import PrimitiveRow
from pqlab_core.primitives.spec import PrimitivesSpec
from pqlab_core.shor.row import ShorRow
from pqlab_core.shor.spec import ShorSpec
from pqlab_core.tls.cell import Cell
from pqlab_core.tls.row import TlsRow
from pqlab_core.workloads import Row, Spec

T = TypeVar("T")
Key = dict[str, Any]

KEY_FIELDS = {
    "primitives": ("algorithm", "implementation"),
    "tls": ("kex", "sig", "link", "rtt_ms", "loss_percent", "payload_bytes", "concurrency"),
    "polymul": ("degree", "method", "threads", "load_percent"),
    "shor": ("n", "a"),
}
# A row that differs in one of these is the wrong thing to quote, and says so.
REQUIREMENTS = {"primitives": ("code_path",), "tls": ("network",)}
# These choose within a row, or among a contender's rows.
DETAILS = {"primitives": ("operation",), "shor": ("outcome",)}


def planned_keys(spec: Spec) -> list[Key]:
    """None stands for what the agent will choose."""
    fields = KEY_FIELDS[spec.workload]
    values: Iterable[tuple[Any, ...]]
    if isinstance(spec, PrimitivesSpec):
        implementations: list[str | None] = [*spec.implementations]
        values = product(spec.algorithms, implementations or [None])
    elif isinstance(spec, PolymulSpec):
        values = [
            (degree, method, threads, load)
            for degree, method, load in product(spec.degrees, spec.methods, spec.loads)
            for threads in (([*(spec.threads or ())] or [None]) if uses_pool(method) else [1])
        ]
    elif isinstance(spec, ShorSpec):
        values = [(spec.n, spec.a)]
    else:
        values = map(_tls_values, spec.cells())
    return [dict(zip(fields, each, strict=True)) for each in values]


def key_of(row: Row) -> Key:
    values: tuple[Any, ...]
    if isinstance(row, TlsRow):
        values = _tls_values(row)
    elif isinstance(row, ShorRow):
        values = row.modulus, row.base
    elif isinstance(row, PrimitiveRow):
        values = row.algorithm, row.implementation
    else:
        values = row.degree, row.method, row.threads, row.load_percent
    return dict(zip(KEY_FIELDS[row.workload], values, strict=True))


def _tls_values(of: Cell | TlsRow) -> tuple[Any, ...]:
    path = of.link.name, of.link.rtt_ms, of.link.loss_percent
    return of.kex, of.sig, *path, of.payload_bytes, of.concurrency


class Index(Generic[T]):
    """Finds the items whose keys agree with a pick in the fields that both give."""

    def __init__(self, items: Iterable[tuple[Key, T]]) -> None:
        self._items = list(items)
        self._by_fields: dict[tuple[str, ...], dict[tuple[Any, ...], list[tuple[Key, T]]]] = {}

    def find(self, wanted: Mapping[str, Any]) -> list[tuple[Key, T]]:
        if not self._items:
            return []
        fields = tuple(name for name in self._items[0][0] if name in wanted)
        if fields not in self._by_fields:
            table = self._by_fields[fields] = defaultdict(list)
            for key, item in self._items:
                table[tuple(key[name] for name in fields)].append((key, item))
        return self._by_fields[fields].get(tuple(wanted[name] for name in fields), [])
