"""Times, sizes, rates and percentages, as people type and read them."""

import re

from pqlab_core.errors import InputError, quoted

_NUMBER_AND_UNIT = re.compile(r"(\d{1,15}(?:\.\d{0,9})?|\.\d{1,9}) ?([a-zµ%/]*)")
_MILLISECONDS = {"us": 1e-3, "µs": 1e-3, "ms": 1.0, "s": 1e3, "m": 6e4, "min": 6e4, "h": 3.6e6}
_BYTES = {"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
_KILOBITS = {
    prefix + spelling: scale
    for prefix, scale in (("k", 1.0), ("m", 1e3), ("g", 1e6))
    for spelling in ("bit", "bit/s", "bps")
}


def milliseconds(text: str) -> float:
    return _parse(text, _MILLISECONDS | {"": 1}, "a time such as 100ms")


def seconds(text: str) -> float:
    return _parse(text, _MILLISECONDS | {"": 1e3}, "a time such as 30s or 10min") / 1e3


def percent(text: str) -> float:
    """The sign is required, since 0.01 could mean 1% or a hundredth of that."""
    return 0.0 if text.strip() == "0" else _parse(text, {"%": 1}, "a percentage such as 1.5%")


def byte_count(text: str) -> int:
    return round(_parse(text, _BYTES, "a size such as 244B or 2MB"))


def kilobits_per_second(text: str) -> float:
    return _parse(text, _KILOBITS, "a rate such as 60kbit or 10Mbit")


def size_text(count: float) -> str:
    for scale, unit in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if float(f"{count:.3g}") >= scale:
            return f"{count / scale:.3g} {unit}"
    return f"{count:.0f} B"


def span_text(length_seconds: float) -> str:
    """A rough length of time."""
    for scale, unit in ((86_400, "days"), (3600, "hours"), (60, "min")):
        if length_seconds >= 2 * scale:
            return f"{length_seconds / scale:,.0f} {unit}"
    return f"{max(1, length_seconds):.0f} s"


def _parse(text: str, units: dict[str, float], wanted: str) -> float:
    match = _NUMBER_AND_UNIT.fullmatch(text.strip().lower())
    if match is None or match[2] not in units:
        raise InputError(f"{quoted(text)} is not {wanted}")
    return float(match[1]) * units[match[2]]
