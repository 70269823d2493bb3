"""Numbers as people read them: about three significant digits."""

import math

_TIME_UNITS = ((1e9, "s"), (1e6, "ms"), (1e3, "µs"))


def significant(value: float, digits: int = 3) -> str:
    rounded = float(f"{value:.{digits}g}")
    if rounded == 0:
        return "0"
    if not math.isfinite(rounded):
        return "out of range"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(rounded))))
    return f"{rounded:,.{decimals}f}"


def duration(nanoseconds: float) -> str:
    rounded = float(f"{nanoseconds:.3g}")
    for scale, unit in _TIME_UNITS:
        if rounded >= scale:
            return f"{significant(rounded / scale)} {unit}"
    return f"{significant(rounded)} ns"
