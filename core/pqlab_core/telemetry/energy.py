"""Energy per operation, from a window of power or from watts that the operator has stated."""

from dataclasses import dataclass, field
from math import hypot

from pqlab_core.notes import Note
from pqlab_core.resource_use import Energy
from pqlab_core.telemetry.series import Power
from pqlab_core.telemetry.window import Window, Work
from pqlab_core.units import significant

_BUSY_BASELINE_CORES = 0.5
_CHANGED_BACKGROUND_CORES = 0.25


@dataclass(frozen=True)
class EnergyResult:
    energy: Energy | None
    missing: dict[str, str] = field(default_factory=dict)
    disturbed: bool = False


def absent(reason: str) -> EnergyResult:
    return EnergyResult(None, {"energy": reason})


def measured(
    window: Window, work: Work, idle: Window, sensor: str, leaves_out: str
) -> EnergyResult:
    if window.power is None:
        return absent(window.why_no_power)
    if window.power.joules == 0:
        return absent(f"{sensor} read no power at all while the machine worked.")
    above_idle, why_no_net = _watts_above_idle(window.power, idle)
    each = window.seconds / work.operations
    energy = Energy(
        evidence="measured",
        sensor=sensor,
        leaves_out=leaves_out,
        joules_per_operation=window.power.joules / work.operations,
        net_joules_per_operation=above_idle and above_idle * each,
        mean_watts=window.power.mean_watts,
        standard_error_watts=window.power.standard_error_watts,
        peak_watts=window.power.peak_watts,
        idle_watts=idle.power.mean_watts if idle.power else None,
        window_seconds=window.seconds,
        operations=work.operations,
        readings=window.power.readings,
    )
    disturbed = _disturbed(window, work, idle)
    if work.overhead_cpu_seconds == 0:
        missing = {} if above_idle else {"net_joules_per_operation": why_no_net}
        return EnergyResult(energy, missing, disturbed)
    if above_idle is None:
        return absent(f"The link emulator's share of the power cannot be told. {why_no_net}")
    missing = {"peak_watts": "A peak may be the link emulator's."}
    return EnergyResult(_without_overhead(energy, above_idle, work), missing, disturbed)


def estimated(work: Work, watts_per_busy_core: float) -> EnergyResult:
    joules = watts_per_busy_core * work.cpu_seconds / work.operations
    energy = Energy(
        evidence="estimated",
        sensor=None,
        leaves_out=Note.OUTSIDE_ESTIMATE.text(),
        assumption=Note.STATED_WATTS.text(number=f"{watts_per_busy_core:g}"),
        joules_per_operation=joules,
        net_joules_per_operation=joules,
        mean_watts=watts_per_busy_core,
        window_seconds=work.cpu_seconds,
        operations=work.operations,
    )
    return EnergyResult(energy, dict.fromkeys(("peak_watts", "idle_watts"), "No sensor was read."))


def _watts_above_idle(power: Power, idle: Window) -> tuple[float | None, str]:
    if idle.power is None:
        return None, f"There is no idle baseline. {idle.why_no_power}"
    difference = power.mean_watts - idle.power.mean_watts
    noise = 2 * hypot(power.standard_error_watts, idle.power.standard_error_watts)
    # A steady reading can have no spread at all, and rounding must not then pass for a difference.
    if difference > max(noise, power.mean_watts / 1000):
        return difference, ""
    busy, baseline = significant(power.mean_watts), significant(idle.power.mean_watts)
    return None, f"The power, {busy} W, was not clearly above the idle baseline's {baseline} W."


def _without_overhead(energy: Energy, above_idle: float, work: Work) -> Energy:
    """One sensor cannot tell two programs apart, so the split is by CPU time, and an estimate."""
    share = work.overhead_cpu_seconds / (work.cpu_seconds + work.overhead_cpu_seconds)
    each = energy.window_seconds / energy.operations
    idle, net = energy.mean_watts - above_idle, (1 - share) * above_idle
    assumption = (
        f"The link emulator ran on this machine. It took {share:.0%} of the CPU time, "
        "so that share of the power above idle is taken out."
    )
    if work.lanes > 1:
        assumption += " Several copies of the link ran at once, and this is for one."
    return energy.model_copy(
        update={
            "evidence": "estimated",
            "assumption": assumption,
            "mean_watts": idle + net / work.lanes,
            "standard_error_watts": None,
            "peak_watts": None,
            "joules_per_operation": (idle * work.lanes + net) * each,
            "net_joules_per_operation": net * each,
        }
    )


def _disturbed(window: Window, work: Work, idle: Window) -> bool:
    """The baseline takes out steady background work, but the gross figure keeps it."""
    before = idle.busy_cores if idle.seconds else 0
    during = work.background_cores(window.busy_core_seconds, window.seconds)
    return before > _BUSY_BASELINE_CORES or abs(during - before) > _CHANGED_BACKGROUND_CORES
