"""Energy, heat and memory, for the rows of any workload."""

from collections.abc import Sequence

from pqlab.tables import print_table
from pqlab_core.measurement import Measurement
from pqlab_core.resource_use import DeviceUse, Memory
from pqlab_core.tls.row import HandshakeRow
from pqlab_core.units import energy_text, significant, size_text

_NONE = "–"


def print_telemetry(
    titles: Sequence[str], rows: Sequence[tuple[Sequence[str], Measurement]], per: str = "operation"
) -> None:
    """Each row comes with the cells that name it. A column with no figure at all is left out."""
    found = [
        (names, use, row.telemetry.memory)
        for names, row in rows
        if row.telemetry
        for use in row.telemetry.sides
    ]
    figures = [_figures(use, memory, per) for _, use, memory in found]
    shown = [title for title in (figures[0] if figures else ()) if any(e[title] for e in figures)]
    sided = any(use.side != "machine" for _, use, _ in found)
    # CPU use alone is no reason for a table.
    if set(shown) - {"CPU use"}:
        lines = [
            [*names, *[use.side.replace("_", " ")] * sided, *(cells[t] or _NONE for t in shown)]
            for (names, use, _), cells in zip(found, figures, strict=True)
        ]
        print()
        print_table([*titles, *["Side"] * sided], shown, lines)
    for remark in dict.fromkeys(each for _, use, memory in found for each in _remarks(use, memory)):
        print(remark)


def print_handshakes(rows: Sequence[HandshakeRow]) -> None:
    def names(row: HandshakeRow) -> list[str]:
        return [row.label, row.link_name, size_text(row.payload_bytes or 0), str(row.concurrency)]

    titles = ("Contender", "Link", "Payload", "Clients")
    print_telemetry(titles, [(names(row), row) for row in rows], per="handshake")


def _figures(use: DeviceUse, memory: Memory | None, per: str) -> dict[str, str | None]:
    energy, memory = use.energy, memory or Memory()
    about = "~" if energy and energy.evidence == "estimated" else ""
    net = energy and energy.net_joules_per_operation
    peak = energy and energy.peak_watts
    return {
        f"Energy per {per}": about + energy_text(energy.joules_per_operation) if energy else None,
        "Net of idle": about + energy_text(net) if net else None,
        "Mean W": about + significant(energy.mean_watts) if energy else None,
        "Peak W": significant(peak) if peak else None,
        "CPU use": None if use.cpu_percent is None else f"{use.cpu_percent:.0f}%",
        "Peak °C": None if use.peak_celsius is None else f"{use.peak_celsius:.1f}",
        "Stack bytes": None if memory.peak_stack_bytes is None else f"{memory.peak_stack_bytes:,}",
        "Heap bytes": None if memory.peak_heap_bytes is None else f"{memory.peak_heap_bytes:,}",
        "Flags": ", ".join(use.flags).replace("_", " ") or None,
    }


def _remarks(use: DeviceUse, memory: Memory | None) -> list[str]:
    remarks = []
    if not use.energy:
        remarks.append(f"No energy figure: {use.missing.get('energy', 'It was not recorded.')}")
    else:
        if use.energy.assumption:
            remarks.append(f"~ marks an estimate: {use.energy.assumption}")
        source = f"Power is from {use.energy.sensor}. " if use.energy.sensor else ""
        remarks.append(f"{source}The figure leaves out: {use.energy.leaves_out}")
    if reason := use.missing.get("net_joules_per_operation"):
        remarks.append(f"No net figure: {reason}")
    reasons = memory.missing.values() if memory else ()
    return remarks + [f"No memory figure: {reason}" for reason in reasons]
