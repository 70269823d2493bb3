"""Each reader gives back the figures that a file was written from, however it was then saved."""

import csv
import io
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pqlab_core.errors import InputError
from tests.imports import files
from tests.imports.files import KEM, means, rows_of
from tests.imports.test_readers import KYBER, MR_KEM, SHEET, document

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
NAMES = ["ML-KEM-768", "Kyber512-90s", "BIKE-L1", "New+Scheme_5%", "Long-" * 12 + "name"]
microseconds = st.integers(50, 10**11).map(lambda ns: ns / 1000)
timings = st.dictionaries(st.sampled_from(NAMES), st.tuples(*[microseconds] * 3), min_size=1)
CHATTER = ["", "$ ./run | tee log", "took 3.00s", "\tSwaps: 0", "warning: could not verify, 3 left"]
randoms = st.randoms(use_true_random=True)
savings = st.tuples(
    st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
)


def saved(lines, saving, random=None):
    if random:
        lines = [each for line in lines for each in (line, *random.sample(CHATTER, 1))]
    return saving[0].join(lines).encode(saving[1])


def expected(figures, rel=1e-12):
    return [
        (name, operation, pytest.approx(each * 1000, rel=rel))
        for name, times in figures.items()
        for operation, each in zip(KEM, times, strict=True)
    ]


def resaved(sheet, delimiter, decimal_comma, grouped, titled):
    def shown(cell):
        if not cell[0].isdigit():
            return cell
        text = f"{float(cell):{',' * grouped}.3f}".rstrip("0").rstrip(".")
        return text.translate(str.maketrans(".,", ",.")) if decimal_comma else text

    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerows([["Our results", *[""] * 8], [""] * 9] * titled)
    writer.writerows([*map(shown, row), ""] for row in sheet)
    return stream.getvalue().split("\n")


@seeded
@given(timings, st.integers(1, 3), st.sampled_from([0, 1, 2]), savings, randoms)
def test_liboqs(figures, runs, lost_lines, saving, random):
    lines = files.liboqs_table(figures)[lost_lines:] * runs
    assert means(saved(lines, saving, random)) == expected(figures) * runs


@seeded
@given(timings, st.sampled_from(",;\t"), *[st.booleans()] * 4, savings)
def test_pqc_leo_speed(figures, delimiter, decimal_comma, grouped, titled, headless, saving):
    sheet = files.speed_sheet(figures)[headless:]
    lines = resaved(sheet, delimiter, decimal_comma, grouped, titled)
    assert means(saved(lines, saving)) == expected(figures)


@seeded
@given(
    st.lists(st.tuples(st.integers(0, 10**7), st.integers(1, 10**7)), min_size=3, max_size=3),
    st.sampled_from(",;\t"),
    *[st.booleans()] * 4,
)
def test_pqc_leo_memory(peaks, delimiter, decimal_comma, grouped, titled, headless):
    sheet = [files.MEMORY_HEADER] + [
        ["BIKE-L1", operation, *map(str, (1234.5, heap + 40 + stack, heap, 40, stack))]
        for operation, (heap, stack) in zip(KEM, peaks, strict=True)
    ]
    rows = rows_of("\n".join(resaved(sheet[headless:], delimiter, decimal_comma, grouped, titled)))
    assert [(row.peak_memory_bytes, row.mean_ns) for row in rows] == [
        (heap + 40 + stack, None) for heap, stack in peaks
    ]


@seeded
@given(timings, savings, randoms)
def test_openssl(figures, saving, random):
    rows = [files.openssl_row(name, [us / 1e6 for us in each]) for name, each in figures.items()]
    # Where the two columns are equally coarse, each is good to about 1 part in 6,000.
    assert means(saved([files.KEM_HEADER, *rows], saving, random)) == expected(figures, rel=2e-4)


@seeded
@given(timings, st.sampled_from([8, 9]), savings, randoms)
def test_openssl_machine_readable(figures, tag, saving, random):
    progress, results = [], []
    for index, (name, times) in enumerate(figures.items()):
        for step, each in enumerate(times, 15):
            count = max(1, round(3e6 / each))
            progress.append(f"+R{step}:{count}:{name}:{count * each / 1e6:.2f}")
        results.append(f"+F{tag}:{index}:" + ":".join(f"{1e6 / each:f}" for each in times))
    assert means(saved(progress + results, saving, random)) == expected(figures, rel=1e-4)


WHOLE_FILES = {
    "liboqs": files.liboqs(KYBER),
    "speed": SHEET,
    "memory": files.as_csv([files.MEMORY_HEADER, ["A", "keygen", 1, 15, 5, 5, 5]]),
    "openssl": files.openssl(files.KEM_HEADER, files.openssl_row("mlkem768", [1e-4] * 3)),
    "mr": "\n".join(
        [*MR_KEM, "+F5:3:256:9.000000:0.111111", "+F9:0:500.000000:250.000000:200.000000"]
    ),
    "pqlab": document(),
}


@pytest.mark.parametrize("kind", WHOLE_FILES)
@seeded
@given(randoms)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(kind, random):
    whole = WHOLE_FILES[kind]
    assert rows_of(whole)
    for _ in range(5):
        start = random.randrange(len(whole))
        junk = random.choice(["", "0", "-", "|", ",", '"', "\n", ":", "\0", "1e99", "9" * 400, "é"])
        damaged = whole[:start] + junk + whole[start + random.choice([0, 1, 3, 40, 9999]) :]
        with suppress(InputError):
            assert all(row.mean_ns or row.peak_memory_bytes for row in rows_of(damaged))
