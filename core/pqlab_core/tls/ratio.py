"""One cell's time over the baseline's, with an interval that allows for their running apart."""

import math

from pqlab_core import stats
from pqlab_core.compare.ratio import UNPAIRED_MARGIN, Ratio, verdict_of
from pqlab_core.tls.cell import LONG_DOWNLOAD_BYTES
from pqlab_core.tls.row import Measure, TlsRow
from pqlab_core.tls.spec import HANDSHAKES_UNDER_LOSS
from pqlab_core.tls.timing import Statistic

# Times leave out the connections that failed, which were the slowest.
MOST_FAILED_SHARE = 0.02
# A cell that had to share its cores can take twice its time.
DISTURBED_MARGIN = 1.0
_DISTURBANCES = {"shared_core", "busy_machine"}


def ratio_of(row: TlsRow, baseline: TlsRow, measure: Measure, statistic: Statistic) -> Ratio | None:
    top, bottom = row.timing(measure), baseline.timing(measure)
    if top is None or bottom is None:
        return None
    sides = [top.of(statistic), bottom.of(statistic)]
    ratio = sides[0][0] / sides[1][0]
    widths = [max(math.log(ci[1] / at), math.log(at / ci[0])) for at, ci in sides if ci]
    if len(widths) < len(sides):
        explanation = f"Too few handshakes for an interval of the {statistic}."
        return Ratio(
            ratio=ratio,
            ci95=None,
            verdict="not_enough_data",
            basis="margin",
            explanation=explanation,
        )
    share = max(_drifting_share(row, sides[0][0]), _drifting_share(baseline, sides[1][0]))
    disturbed = was_disturbed(row) or was_disturbed(baseline)
    margin = (DISTURBED_MARGIN if disturbed else UNPAIRED_MARGIN) * share
    interval = stats.Estimate(ratio, math.hypot(*widths) + math.log1p(margin)).interval
    doubt = _doubt(row, measure) or _doubt(baseline, measure)
    explanation = f"Cells run in turn, so the interval is widened by {margin:.1%} for drift."
    return Ratio(
        ratio=ratio,
        ci95=interval,
        verdict="not_enough_data" if doubt else verdict_of(interval),
        basis="margin",
        explanation=doubt or explanation,
    )


def was_disturbed(row: TlsRow) -> bool:
    return any(warning.code in _DISTURBANCES for warning in row.warnings)


def _drifting_share(row: TlsRow, value_ns: float) -> float:
    """An emulated delay is the same from one cell to the next. All else may drift."""
    if row.emulation is None or row.emulation.fell_behind:
        return 1
    cpu = (row.client_cpu_ns or 0) + (row.server_cpu_ns or 0) + (row.emulator_cpu_ns or 0)
    real_network = 0.0
    if row.network != "local" and row.kernel_rtt_ns:
        real_network = max(0, 1 - (row.emulation.rtt_ns or 0) / row.kernel_rtt_ns)
    return min(1, row.concurrency * cpu / value_ns + real_network)


def _doubt(row: TlsRow, measure: Measure) -> str | None:
    if (failed := row.attempted - row.completed) > MOST_FAILED_SHARE * row.attempted:
        return (
            f"{failed:,} of {row.attempted:,} connections with {row.label} failed and have no "
            "time, so compare the failure rates."
        )
    long_download = measure == "download" and (row.payload_bytes or 0) >= LONG_DOWNLOAD_BYTES
    if row.link.loss_percent and row.attempted < HANDSHAKES_UNDER_LOSS and not long_download:
        return f"Under loss a verdict takes {HANDSHAKES_UNDER_LOSS:,} handshakes."
    return None
