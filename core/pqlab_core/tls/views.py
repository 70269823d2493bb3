"""The analysis of one job's rows, as the API returns it."""

from typing import Literal

from pydantic import Field

from pqlab_core.compare.ratio import Ratio
from pqlab_core.measurement import Status
from pqlab_core.model import Record
from pqlab_core.tls.links import Link
from pqlab_core.tls.row import Flight, Measure, Site
from pqlab_core.tls.timing import Interval, Statistic, TlsTiming

Axis = Literal["rtt_ms", "loss_percent", "payload_bytes", "concurrency"]


class Pairing(Record):
    kex: str
    sig: str | None
    label: str


class TlsEntry(Pairing):
    """One square of a heat map, and one box of a box plot."""

    cell: str = Field(description="Names its row.")
    status: Status
    skipped: bool
    error: str | None
    attempted: int
    completed: int
    timed_out: int
    value_ns: float | None
    ci95_ns: Interval | None
    box: TlsTiming | None
    is_baseline: bool
    versus_baseline: Ratio | None
    added_ns: float | None = Field(description="Its value less the baseline's.")
    warnings: list[str]


class TlsScenario(Record):
    """Every pairing under one link, payload and concurrency."""

    label: str
    link: Link
    payload_bytes: int | None
    concurrency: int
    statistic: Statistic
    headline: str | None
    entries: list[TlsEntry]


class SweepPoint(Record):
    x: float
    value_ns: float
    ci95_ns: Interval | None
    p95_ns: float
    handshakes_per_second: float | None
    bytes_per_second: float | None
    attempted: int
    completed: int


class SweepLine(Pairing):
    points: list[SweepPoint]
    saturation: int | None = Field(
        description="Along concurrency: the fewest clients beyond which the rate gains no more "
        "than the 25% allowed for drift. Null if the rate was still rising at the last point."
    )


class TlsSweep(Record):
    axis: Axis
    label: str = Field(description="What is held fixed.")
    measure: Measure = Field(description="Along payload, the download.")
    statistic: Statistic
    lines: list[SweepLine]


class HandshakeSize(Pairing):
    client_bytes: int
    server_bytes: int
    flights: list[Flight]
    client_hello_segments: int | None
    server_flight_bytes: int
    overflows: bool


class WindowChart(Record):
    """Links with the same initial window share a chart."""

    initial_window_bytes: int
    links: list[str]
    sizes: list[HandshakeSize]


class TlsAnalysis(Record):
    measure: Measure
    kex: list[str]
    sig: list[str]
    baseline: Pairing | None
    baseline_is_classical: bool
    scenarios: list[TlsScenario]
    sweeps: list[TlsSweep]
    windows: list[WindowChart]
    site: Site | None
    caveats: list[str]
