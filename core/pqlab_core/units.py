"""Quantities as people type and read them, from one table of units.

The dashboard's `shared/lib/format.ts` mirrors this module. The tests of both read
`units.cases.json`, which is beside it.
"""

import math
import re
from collections.abc import Sequence

from pqlab_core.errors import InputError, quoted

RATIO = "×"
YES_OR_NO = "yes/no"

# Each dimension's units. The one of size 1 is what rows and specs hold.
UNITS: dict[str, dict[str, float]] = {
    "time": {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9, "min": 6e10, "h": 3.6e12, "days": 8.64e13},
    "bytes": {
        **{"B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12},
        **{"KiB": 2**10, "MiB": 2**20, "GiB": 2**30},
    },
    "data rate": {"B/s": 1, "kB/s": 1e3, "MB/s": 1e6},
    "bit rate": {"kbit/s": 1, "Mbit/s": 1e3, "Gbit/s": 1e6},
    "share": {"%": 0.01},
    "energy": {"nJ": 1e-9, "µJ": 1e-6, "mJ": 1e-3, "J": 1},
    "power": {"mW": 1e-3, "W": 1},
    "temperature": {"°C": 1},
    "number": {"": 1},
    "truth": {YES_OR_NO: 1},
}
# Other ways to type a unit.
SPELLINGS = {
    "us": "µs",
    "m": "min",
    "hours": "h",
    **{prefix + typed: f"{prefix}bit/s" for prefix in "kMG" for typed in ("bit", "bps")},
}

_TIMES = ("ns", "µs", "ms", "s")
_SCALES = {unit: size for units in UNITS.values() for unit, size in units.items()}
_NUMBER_AND_UNIT = re.compile(r"(\d{1,15}(?:\.\d{0,9})?|\.\d{1,9}) ?([a-zµ%/]*)")


def scale_of(unit: str) -> float:
    return _SCALES[SPELLINGS.get(unit, unit)]


def units_of(dimension: str) -> dict[str, float]:
    """Its units under every spelling, with their sizes."""
    units = UNITS[dimension]
    return units | {typed: units[unit] for typed, unit in SPELLINGS.items() if unit in units}


def significant(value: float, digits: int = 3) -> str:
    rounded = _rounded(value, digits)
    if rounded == 0:
        return "0"
    if not math.isfinite(rounded):
        return "out of range"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(rounded))))
    return f"{rounded:,.{decimals}f}"


def number_text(value: float, whole: bool = False) -> str:
    """A count keeps all its digits, and anything else about three."""
    return f"{value:,.0f}" if whole and float(value).is_integer() else significant(value)


def all_digits(value: float) -> str:
    """With the digits that it was given with, and no trailing zeros."""
    return f"{value:,.15g}"


def with_unit(text: str, unit: str) -> str:
    if unit == YES_OR_NO:
        return "no" if text == "0" else "yes"
    return text + unit if unit in ("", "%", RATIO) else f"{text} {unit}"


def duration(nanoseconds: float, like: float | None = None) -> str:
    """In the unit that suits `like`, if given, so that a spread reads against its value."""
    chosen_by = nanoseconds if like is None else like
    return _in_unit(nanoseconds, _fitting(_rounded(chosen_by), _TIMES))


def duration_ends(low: float, high: float) -> list[str]:
    """An interval's ends, with as many more digits as it takes to tell them apart."""
    digits = _digits_to_tell_apart(low, high)
    return [_in_unit(end, _fitting(_rounded(end), _TIMES), digits) for end in (low, high)]


def number_ends(low: float, high: float) -> list[str]:
    """The same for plain numbers."""
    return [significant(end, _digits_to_tell_apart(low, high)) for end in (low, high)]


def _digits_to_tell_apart(low: float, high: float) -> int:
    return next((n for n in range(3, 7) if _rounded(low, n) != _rounded(high, n)), 3)


def long_duration(length_seconds: float) -> str:
    """A duration that may run to days, with three significant digits."""
    nanoseconds = length_seconds * scale_of("s")
    unit = _fitting(nanoseconds / 2, ("s", "min", "h", "days"))
    if unit == "s":
        return duration(nanoseconds)
    return f"{significant(nanoseconds / scale_of(unit))} {unit}"


def span_text(length_seconds: float) -> str:
    """A rough length of time. It counts at least two of any unit above a second."""
    nanoseconds = max(1, length_seconds) * scale_of("s")
    unit = _fitting(nanoseconds / 2, ("s", "min", "hours", "days"))
    return f"{nanoseconds / scale_of(unit):,.0f} {unit}"


def size_text(count: float) -> str:
    """With decimal prefixes, and up to three significant digits."""
    unit = _fitting(_rounded(count), ("B", "kB", "MB", "GB", "TB"))
    if unit == "B":
        return f"{count:.0f} B"
    return f"{all_digits(_rounded(count) / scale_of(unit))} {unit}"


def bit_rate_text(kbps: float) -> str:
    """A link's rate is a setting, so it keeps up to six digits."""
    unit = _fitting(kbps, ("kbit/s", "Mbit/s"))
    return f"{kbps / scale_of(unit):g} {unit}"


def energy_text(joules: float) -> str:
    return _in_unit(joules, _fitting(_rounded(joules), ("nJ", "µJ", "mJ", "J")))


def parse_milliseconds(text: str) -> float:
    return _parse(text, "time", "ms", "a time such as 100ms")


def parse_seconds(text: str) -> float:
    return _parse(text, "time", "s", "a time such as 30s or 10min")


def parse_bytes(text: str) -> int:
    return round(_parse(text, "bytes", "B", "a size such as 244B or 2MB"))


def parse_kbps(text: str) -> float:
    return _parse(text, "bit rate", "kbit/s", "a rate such as 60kbit or 10Mbit", needs_unit=True)


def parse_percent(text: str) -> float:
    """The sign is required, since 0.01 could mean 1% or a hundredth of that."""
    if text.strip() == "0":
        return 0.0
    return _parse(text, "share", "%", "a percentage such as 1.5%", needs_unit=True)


def _parse(text: str, dimension: str, unit: str, wanted: str, needs_unit: bool = False) -> float:
    """The quantity in `unit`, which a bare number is taken to have."""
    sizes = {typed.lower(): size for typed, size in units_of(dimension).items()}
    if not needs_unit:
        sizes[""] = scale_of(unit)
    match = _NUMBER_AND_UNIT.fullmatch(text.strip().lower())
    if match is None or match[2] not in sizes:
        raise InputError(f"{quoted(text)} is not {wanted}")
    return float(match[1]) * (sizes[match[2]] / scale_of(unit))


def _rounded(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits}g}")


def _fitting(value: float, ascending: Sequence[str]) -> str:
    """The largest unit that the value reaches, or else the smallest."""
    return next((each for each in ascending[::-1] if abs(value) >= scale_of(each)), ascending[0])


def _in_unit(value: float, unit: str, digits: int = 3) -> str:
    return f"{significant(_rounded(value, digits) / scale_of(unit), digits)} {unit}"
