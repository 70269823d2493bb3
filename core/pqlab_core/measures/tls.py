"""Measures of a TLS row's times and traffic."""

from dataclasses import replace
from functools import partial
from typing import get_args

from pqlab_core import stats
from pqlab_core.inference import Estimate
from pqlab_core.measures.figure import NoFigureError, StudyFigure, exact, timed
from pqlab_core.measures.measure import Found, Measure, required, warnings_of
from pqlab_core.tls.comparisons import estimate_of
from pqlab_core.tls.row import Span
from pqlab_core.tls.timing import Statistic, TlsTiming

_LOOPBACK = "This ran over loopback, which loses no packets, so it says nothing about a network."


def _time(span: Span, statistic: Statistic, found: Found) -> StudyFigure:
    if span == "full_handshake" and found.row.method_version == 1:
        raise NoFigureError("not_measured", f"Method 1 did not time {span}; run the study again.")
    timing: TlsTiming = required(found.row, span)
    estimate = estimate_of(found.row, span, statistic)
    assert estimate
    low, high = timing.whiskers_ns
    box = (low, timing.q1_ns, timing.median_ns, timing.q3_ns, high)
    return replace(timed(estimate, warnings_of(found.row)), box=box)


def _handshake_traffic(found: Found) -> StudyFigure:
    size = required(found.row, "client_bytes") + required(found.row, "server_bytes")
    value = size * required(found.row, "handshakes_per_second")
    return _data_rate(value, estimate_of(found.row, "rate"), found)


def _transfer_rate(found: Found) -> StudyFigure:
    value = 1e9 * found.row.payload_bytes / required(found.row, "download").mean_ns
    return _data_rate(value, estimate_of(found.row, "download", "mean"), found)


def _data_rate(value: float, mean: Estimate | None, found: Found) -> StudyFigure:
    """A rate that is proportional to a mean, or to its inverse, has that mean's relative error."""
    notes = warnings_of(found.row)
    if mean is None or not value:
        return StudyFigure(value, notes=notes)
    each = {index: own * value / mean.value for index, own in mean.repetitions.items()}
    interval = stats.around(value, mean.log_half_width)
    own = replace(mean, value=value, interval=interval, repetitions=each, is_rate=True)
    return timed(own, notes)


def _completed(found: Found) -> StudyFigure:
    return StudyFigure(required(found.row, "completed"), whole=True)


def _of_the_network(name: str, whole: bool, found: Found) -> StudyFigure:
    loopback = found.row.network == "local" and found.row.emulation is None
    return StudyFigure(required(found.row, name), whole=whole, notes=(_LOOPBACK,) * loopback)


TLS = {
    **{
        f"{span}.{statistic}": Measure("time", partial(_time, span, statistic), has_box=True)
        for span in get_args(Span)
        for statistic in get_args(Statistic)
    },
    "handshake_traffic": Measure("data rate", _handshake_traffic),
    "transfer_rate": Measure("data rate", _transfer_rate),
    "rtt": Measure("time", partial(_of_the_network, "kernel_rtt_ns", False)),
    "server_retransmissions": Measure(
        "number", partial(_of_the_network, "server_retransmissions", True)
    ),
    "attempted": Measure("number", lambda found: exact(found.row.attempted)),
    "completed": Measure("number", _completed),
}
