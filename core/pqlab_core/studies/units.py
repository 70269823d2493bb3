"""The units that a study may show a measure in. The first of each dimension is its default."""

from pqlab_core.units import significant

RATIO = "×"
YES_OR_NO = "yes/no"

# Each unit's size, in what the rows hold.
UNITS: dict[str, dict[str, float]] = {
    "time": {"ms": 1e6, "s": 1e9, "µs": 1e3, "us": 1e3, "ns": 1},
    "bytes": {"B": 1, "kB": 1e3},
    "data rate": {"kB/s": 1e3, "MB/s": 1e6},
    "share": {"%": 0.01},
    "energy": {"mJ": 1e-3, "J": 1, "µJ": 1e-6},
    "power": {"mW": 1e-3, "W": 1},
    "temperature": {"°C": 1},
    "number": {"": 1},
    "truth": {YES_OR_NO: 1},
}


def number_text(value: float, whole: bool = False) -> str:
    """A count keeps all its digits, and anything else about three."""
    return f"{value:,.0f}" if whole and float(value).is_integer() else significant(value)


def as_published(value: float) -> str:
    """With the digits that the file gives, and no more."""
    return f"{value:,.15g}"


def with_unit(text: str, unit: str) -> str:
    if unit == YES_OR_NO:
        return "no" if text == "0" else "yes"
    return text + unit if unit in ("", "%", RATIO) else f"{text} {unit}"
