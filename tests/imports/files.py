"""Writes files as liboqs, OpenSSL and PQC-LEO lay them out, from given figures."""

from pqlab_core.imports.detect import read

CYCLES, NANOSECONDS = "CPU cycles: mean", "High-prec time (ns): mean"
KEM, SIGNATURE = ("keygen", "encaps", "decaps"), ("keypair", "sign", "verify")
KEM_HEADER = " " * 31 + "keygen    encaps    decaps keygens/s  encaps/s  decaps/s"
SIGNATURE_HEADER = " " * 31 + "keygen     signs    verify keygens/s    sign/s  verify/s"
MEMORY_HEADER = ["Algorithm", "Operation", "intits", "maxBytes", "maxHeap", "extHeap", "maxStack"]


def rows_of(text, name="results.txt"):
    data = text if isinstance(text, bytes) else text.encode()
    return read(name, data).document.measurements


def means(text):
    return [(row.algorithm, row.operation, row.mean_ns) for row in rows_of(text)]


def headings(counter=CYCLES):
    stdev = "pop. stdev"
    return ["Operation", "Iterations", "Total time (s)", "Time (us): mean", stdev, counter, stdev]


def figures(microseconds, ticks_per_ns=3):
    n = max(1, round(3e6 / microseconds))
    ticks = microseconds * 1000 * ticks_per_ns
    times = (n * microseconds / 1e6, microseconds, microseconds / 8)
    return [str(n), *(f"{each:.3f}" for each in times), f"{ticks:.0f}", f"{ticks / 8:.0f}"]


def piped(cells):
    widths = (10, 14, 15, 10, 25, 10)
    rest = (cell.rjust(width) for cell, width in zip(cells[1:], widths, strict=True))
    return " | ".join([cells[0].ljust(36), *rest])


def liboqs_table(timings, operations=KEM, counter=CYCLES, ticks_per_ns=3):
    """`timings` gives each algorithm's three means, in microseconds."""
    lines = [piped(headings(counter)), piped(["-" * 36, *["---------:"] * 6])]
    for name, times in timings.items():
        lines.append(piped([name, *[""] * 6]))
        for operation, each in zip(operations, times, strict=True):
            lines.append(piped([operation, *figures(each, ticks_per_ns)]))
    return lines


def liboqs(timings, platform="aarch64", version="0.12.0", **table):
    lines = [
        f"Target platform:  {platform}-Linux-6.1.0",
        f"OQS version:      {version}",
        "CPU exts active:  NEON",
        "Started at 2025-03-04 05:06:07",
        *liboqs_table(timings, **table),
        "Ended at 2025-03-04 05:07:07",
    ]
    return "\n".join(lines) + "\n"


def speed_sheet(timings):
    rows = [
        [name, operation, *figures(each)]
        for name, times in timings.items()
        for operation, each in zip(KEM, times, strict=True)
    ]
    return [["Algorithm", *headings()], *rows]


def as_csv(sheet):
    return "".join(",".join(map(str, row)) + "\n" for row in sheet)


def openssl_row(label, seconds, decimals=6):
    times = (f"{each:8.{decimals}f}s" for each in seconds)
    return " ".join([label.rjust(27), *times, *(f"{1 / each:9.1f}" for each in seconds)])


def openssl(*lines):
    return "\n".join(["version: 3.5.1", *lines]) + "\n"
