"""Warnings that a row may not repeat, each with its evidence and a remedy."""

from collections.abc import Iterator

from pqlab_core.host import Host
from pqlab_core.measurement import Measurement, NoiseWarning
from pqlab_core.units import duration

WIDE_INTERVAL = 0.05
LOW_CPU_SHARE = 0.95
BUSY_OTHER_CORES = 0.5
FEW_SAMPLES = 100
FULL_REPETITIONS = 10
DRIFT = 0.25
STALL_FACTOR = 20
STALL_SHARE_OF_MEAN = 0.05
_STEADY_GOVERNORS = (None, "performance")


def noise_warnings(row: Measurement, host: Host, varies_by_design: bool) -> list[NoiseWarning]:
    """`varies_by_design` marks rejection sampling and prime searches, whose spread is not noise."""
    return [
        NoiseWarning(code=code, evidence=evidence, remedy=remedy)
        for code, evidence, remedy in _findings(row, host, varies_by_design)
    ]


def _findings(row: Measurement, host: Host, varies: bool) -> Iterator[tuple[str, str, str]]:
    assert row.n and row.median_ns and row.mean_ns and row.max_ns
    more = "Raise the time cap or the iteration count"

    shares = [each.cpu_share for each in row.repetitions if each.cpu_share is not None]
    if shares and (share := sum(shares) / len(shares)) < LOW_CPU_SHARE:
        yield (
            "shared_core",
            f"The measuring thread had its core for only {share:.0%} of the time.",
            "Stop other work on this machine, or give the agent a core of its own.",
        )
    loads = [each.other_load for each in row.repetitions if each.other_load is not None]
    if loads and (load := sum(loads) / len(loads)) > BUSY_OTHER_CORES:
        yield (
            "busy_machine",
            f"Other work kept {load:.1f} cores busy, and cores share caches and power.",
            "Stop other work on this machine, or watch the run from another one.",
        )
    if row.stop_reason == "time_cap" and len(row.repetitions) < FULL_REPETITIONS:
        yield (
            "few_repetitions",
            f"The time cap was reached after {len(row.repetitions)} repetitions, "
            f"short of {FULL_REPETITIONS}.",
            "Raise the time cap, or choose fewer algorithms.",
        )
    if row.n < FEW_SAMPLES:
        yield (
            "few_samples",
            f"With n = {row.n}, p95 and p99 are little more than the slowest sample.",
            f"Ask for {FEW_SAMPLES} iterations or more if the tail matters.",
        )
    if row.median_ci95_ns and (width := row.median_ci95_ns[1] / row.median_ns - 1) > WIDE_INTERVAL:
        cause = " This operation's time varies by design." if varies else ""
        remedy = f"{more}." if varies else f"{more}, or use a quieter machine."
        yield "wide_interval", f"The median is known only to ±{width:.0%}.{cause}", remedy
    if varies:
        return

    medians = [each.median_ns for each in row.repetitions]
    if row.n >= FEW_SAMPLES and max(medians) / min(medians) - 1 > DRIFT:
        yield (
            "drift",
            f"Repetitions' medians ran from {duration(min(medians))} to {duration(max(medians))}.",
            f"Rely on ratios within this run, which drift cancels out of. {_drift_remedy(host)}",
        )
    added_to_mean = (row.max_ns - row.median_ns) / row.n / row.mean_ns
    if row.max_ns > STALL_FACTOR * row.median_ns and added_to_mean > STALL_SHARE_OF_MEAN:
        yield (
            "stall",
            f"One sample of {duration(row.max_ns)} makes up {added_to_mean:.0%} of the mean.",
            "Quote the median, or run again on a quieter machine.",
        )


def _drift_remedy(host: Host) -> str:
    if host.governor not in _STEADY_GOVERNORS:
        return f"Set the CPU governor to `performance`; it is `{host.governor}`."
    if host.turbo:
        return "Turn turbo off for steady absolute times."
    if host.virtualised:
        return "This is a virtual machine; absolute times need dedicated hardware."
    return "Check cooling and background work."
