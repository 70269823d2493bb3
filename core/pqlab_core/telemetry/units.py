"""Energy as people read it."""

from pqlab_core.units import significant

_ENERGY_UNITS = ((1, "J"), (1e-3, "mJ"), (1e-6, "µJ"))


def joules(value: float) -> str:
    rounded = float(f"{value:.3g}")
    scale, unit = next((each for each in _ENERGY_UNITS if rounded >= each[0]), (1e-9, "nJ"))
    return f"{significant(rounded / scale)} {unit}"
