"""A TLS run: a table for each scenario, against its baseline."""

from collections.abc import Sequence

from pqlab.tables import interval_text, print_table
from pqlab.tables.remarks import by_remedy, compiled_sources, machine, print_remarks
from pqlab.tables.scan import report_lines
from pqlab.tables.telemetry import print_handshakes
from pqlab_core.inference import VERDICT_WORDS
from pqlab_core.tls.analysis import analyse, scenario_label
from pqlab_core.tls.cell import LONG_DOWNLOAD_BYTES
from pqlab_core.tls.row import HandshakeRow, Site
from pqlab_core.tls.sweeps import clients_text
from pqlab_core.tls.views import TlsAnalysis, TlsEntry, TlsScenario
from pqlab_core.units import duration, number_ends, significant
from pqlab_core.workloads import ResultDocument

_FIGURES = (
    "95% interval",
    "p95",
    "Download",
    "Per second",
    "Completed",
    "CPU time",
    "Bytes sent",
    "Ratio to baseline",
)
_SPANS = {
    "full_handshake": "from making the key share to the client's Finished",
    "handshake": "from the ClientHello to the client's Finished",
    "first_byte": "from connecting to the first byte of the reply",
}
_SSH_SPAN = "from the version lines to the client's NEWKEYS, with no login"


def print_results(document: ResultDocument) -> None:
    rows = document.rows_of(HandshakeRow)
    analysis, by_cell = analyse(rows), {row.cell: row for row in rows}
    if analysis.site:
        _print_site(analysis.site)
    downloads = analyse(rows, "download").scenarios
    for scenario, download in zip(analysis.scenarios, downloads, strict=True):
        if timed := [each for each in scenario.entries if each.status == "ok"]:
            _print_scenario(scenario, download, [(each, by_cell[each.cell]) for each in timed])
    if any(row.status == "ok" for row in rows):
        _print_legend(rows, analysis)
    _print_saturation(analysis)
    print_handshakes(rows)
    _print_remarks(rows, analysis)
    print(f"\n{machine(document.host)}")
    if server := next((row.server_host for row in rows if row.server_host), None):
        print(f"Server: {machine(server)}")


def _print_legend(rows: Sequence[HandshakeRow], analysis: TlsAnalysis) -> None:
    span = _SSH_SPAN if rows[0].workload == "ssh" else _SPANS[analysis.measure]
    print(f"Times run {span}.")
    if any(row.download for row in rows):
        print("Download is the time from connecting to the last byte of the reply.")
    print("A pair of figures is the client's, then the server's. A ratio has its 95% interval.")
    if any(row.overflows_initial_window for row in rows):
        print("! marks a server flight that exceeds TCP's initial window, at a round trip's cost.")


def _print_site(site: Site) -> None:
    if site.scan:
        print(f"{site.address} accepts and presents:")
        print(*(f"  {line}" for line in report_lines(site.scan)), "", sep="\n")
        return
    print(f"{site.address} accepts {', '.join(site.accepted_groups)}.")
    if site.refused_groups:
        print(f"It refuses {', '.join(site.refused_groups)}.")
    if site.follows_client_order:
        print("It takes whichever the client lists first.")
    elif site.preferred_group and len(site.accepted_groups) > 1:
        print(f"It prefers {site.preferred_group}.")
    if site.http_status not in (None, 200):
        print(f"The page's HTTP status is {site.http_status}.")
    lines = [
        [each.subject, each.key_algorithm, each.signature_algorithm, f"{each.bytes:,}"]
        for each in site.chain
    ]
    print()
    print_table(("Certificate", "Key", "Signed with"), ("Bytes",), lines)
    print()


def _print_scenario(
    scenario: TlsScenario, download: TlsScenario, timed: list[tuple[TlsEntry, HandshakeRow]]
) -> None:
    print(f"{scenario.label}{_achieved([row for _, row in timed])}")
    long = (scenario.payload_bytes or 0) >= LONG_DOWNLOAD_BYTES
    for answer in scenario.answers:
        print(*filter(None, (answer.sentence, answer.detail)), sep="\n  ")
    for answer in download.answers if long else ():
        print(answer.sentence)
    lines = [_cells(entry, row, scenario) for entry, row in timed]
    names = ("Key exchange", "Host key" if timed[0][1].workload == "ssh" else "Signature")
    figures = [scenario.statistic.title(), *_FIGURES]
    if not any(row.download for _, row in timed):
        absent = figures.index("Download")
        del figures[absent]
        for line in lines:
            del line[len(names) + absent]
    print_table(names, figures, lines)
    print()
    if counts := [_quic_cells(row) for _, row in timed if row.transport == "quic"]:
        print_table(("Contender",), ("Round trips", "Datagrams", "Amplification limit"), counts)
        print()


def _quic_cells(row: HandshakeRow) -> list[str]:
    waited = {True: "reached", False: "not reached", None: "–"}[row.amplification_limited]
    datagrams = (f"{each or 0:.0f}" for each in (row.client_datagrams, row.server_datagrams))
    return [row.label, str(row.round_trips or "–"), " / ".join(datagrams), waited]


def _achieved(rows: Sequence[HandshakeRow]) -> str:
    """Its contenders shared one link."""
    if (link := rows[0].emulation) is None or not link.rtt_ns:
        return ""
    return f" (achieved: {duration(link.rtt_ns)} RTT, {link.loss_percent or 0:.2f}% loss)"


def _cells(entry: TlsEntry, row: HandshakeRow, scenario: TlsScenario) -> list[str]:
    def time(nanoseconds: float | None) -> str:
        return "–" if nanoseconds is None else duration(nanoseconds)

    against = "baseline" if entry.is_baseline and len(scenario.entries) > 1 else "–"
    if ratio := entry.versus_baseline:
        interval = f" ({'–'.join(number_ends(*ratio.ci95))})" if ratio.ci95 else ""
        verdict = VERDICT_WORDS[ratio.verdict]
        against = f"{significant(ratio.ratio)}×{interval} {verdict}"
    failed = row.completed < row.attempted
    return [
        f"{row.kex} on {row.implementation}" if row.implementation else row.kex,
        row.sig or "–",
        time(entry.value_ns),
        interval_text(entry.ci95_ns),
        time(entry.box.p95_ns if entry.box else None),
        time(row.download.of(scenario.statistic)[0] if row.download else None),
        significant(row.handshakes_per_second) if row.handshakes_per_second else "–",
        f"{row.completed:,}" + (f" of {row.attempted:,}" if failed else ""),
        f"{time(row.client_cpu_ns)} / {time(row.server_cpu_ns)}",
        f"{row.client_bytes:,} / {row.server_bytes:,}{'!' if row.overflows_initial_window else ''}",
        against,
    ]


def _print_saturation(analysis: TlsAnalysis) -> None:
    for sweep in (each for each in analysis.sweeps if each.axis == "concurrency"):
        lines = [
            [
                line.label,
                clients_text(line.saturation) if line.saturation else "not reached",
                significant(peak),
            ]
            for line in sweep.lines
            if (peak := max(point.handshakes_per_second or 0 for point in line.points))
        ]
        if lines:
            print(f"\nUnder load: {sweep.label}")
            print_table(("Contender",), ("Saturates at", "Peak connections a second"), lines)


def _print_remarks(rows: Sequence[HandshakeRow], analysis: TlsAnalysis) -> None:
    several = len({scenario_label(each) for each in rows}) > 1

    def where(row: HandshakeRow) -> str:
        return f" [{scenario_label(row)}]" if several else ""

    remarks = []
    refused = analysis.site.refused_groups if analysis.site else []
    for row in rows:
        if row.skipped or row.status == "failed":
            remarks.append(f"{'SKIPPED' if row.skipped else 'FAILED'}{where(row)}: {row.error}")
        elif row.status == "unsupported" and row.kex not in refused:
            remarks.append(f"UNSUPPORTED: {row.error}")
    ratios = (entry.versus_baseline for each in analysis.scenarios for entry in each.entries)
    remarks += [each.explanation for each in ratios if each and each.verdict == "not_enough_data"]
    remarks += [f"Note: {note}" for note in analysis.caveats]
    providers = (each for row in rows for each in row.providers)
    remarks += compiled_sources((each.implementation, each.build) for each in providers)
    warnings = ((row.full_label + where(row), warning) for row in rows for warning in row.warnings)
    print_remarks([*remarks, *by_remedy(warnings)])
