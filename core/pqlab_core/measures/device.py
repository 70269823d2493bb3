"""Measures of what a TLS row did to the machines: energy, power, heat and CPU use."""

import math
from functools import partial

from pqlab_core import stats
from pqlab_core.measures.figure import NoFigureError, StudyFigure
from pqlab_core.measures.measure import Found, Measure, warnings_of
from pqlab_core.resource_use import DeviceUse, Energy, MachineRole
from pqlab_core.tls.row import HandshakeRow

_BOTH_ENDS = "Client and server shared one machine, so this covers both ends."


def _use(side: MachineRole, found: Found) -> tuple[DeviceUse, tuple[str, ...]]:
    sides = found.row.telemetry.sides if found.row.telemetry else []
    for use in sides:
        if use.side in (side, "both_ends"):
            return use, (*[_BOTH_ENDS] * (use.side != side), *warnings_of(found.row))
    raise NoFigureError("unmeasurable", f"The {side}'s machine recorded no telemetry.")


def _absent(use: DeviceUse, name: str) -> NoFigureError:
    return NoFigureError("unmeasurable", use.missing.get(name, f"The row has no {name}."))


def _of_energy(side: MachineRole, name: str, found: Found) -> StudyFigure:
    use, notes = _use(side, found)
    if use.energy is None:
        raise _absent(use, "energy")
    if (value := getattr(use.energy, name)) is None:
        raise _absent(use, name)
    error = None if name == "peak_watts" else _power_error(use.energy)
    if name == "joules_per_operation" and error is not None:
        rate_error = _rate_error(found.row)
        error = None if rate_error is None else math.hypot(error, rate_error)
    assumption = [use.energy.assumption] if use.energy.assumption else []
    interval = stats.around(value, error)
    return StudyFigure(value, interval, use.energy.evidence, notes=(*notes, *assumption))


def _power_error(energy: Energy) -> float | None:
    """The relative half-width of the mean power's 95% interval."""
    if energy.standard_error_watts is None or energy.readings < 2 or energy.mean_watts <= 0:
        return None
    share = min(1, energy.standard_error_watts / energy.mean_watts)
    return stats.t_quantile(energy.readings - 1) * share


def _rate_error(row: HandshakeRow) -> float | None:
    """Energy is power over rate. Its window is one more process, so its rate varies as a single
    repetition's does, and not as their mean."""
    rates = list(map(math.log, row.over_repetitions("handshakes_per_second").values()))
    of_mean = stats.half_width(rates)
    return None if of_mean is None else of_mean * math.sqrt(len(rates))


def _of_machine(side: MachineRole, name: str, scale: float, found: Found) -> StudyFigure:
    use, notes = _use(side, found)
    if (value := getattr(use, name)) is None:
        raise _absent(use, name)
    return StudyFigure(value * scale, notes=notes)


def _measures(side: MachineRole) -> dict[str, Measure]:
    return {
        f"{side}_energy": Measure("energy", partial(_of_energy, side, "joules_per_operation")),
        f"{side}_power": Measure("power", partial(_of_energy, side, "mean_watts")),
        f"{side}_peak_power": Measure("power", partial(_of_energy, side, "peak_watts")),
        f"{side}_cpu": Measure("share", partial(_of_machine, side, "cpu_percent", 0.01)),
        f"{side}_temperature": Measure(
            "temperature", partial(_of_machine, side, "peak_celsius", 1)
        ),
    }


DEVICE = _measures("server") | _measures("client")
