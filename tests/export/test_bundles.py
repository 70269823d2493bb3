import csv
import hashlib
import json
import random
import socket

import pytest

from pqlab_core.errors import InputError
from pqlab_core.export.bundle import TABLE_RULES, read_bundle, write_bundle
from pqlab_core.export.differences import side_by_side
from pqlab_core.export.methods import methods_paragraph
from pqlab_core.export.paper import paper_tables
from pqlab_core.measurement import NoiseWarning
from pqlab_core.tls.row import TlsRow
from tests.export.support import files_of, scripted
from tests.readiness.support import handshake_row
from tests.support.processes import pqlab
from tests.support.rows import HOST, timed_row
from tests.support.uploads import zipped


@pytest.fixture
def run():
    rows = [
        timed_row(name, operation, "aws-lc", [time] * 3)
        for name, time in (("X25519", 40_000), ("ML-KEM-768", 10_000))
        for operation in ("keygen", "encaps", "decaps")
    ]
    return scripted(rows, {"algorithms": ["X25519", "ML-KEM-768"]})


def test_a_bundles_tables_and_methods_hold_the_runs_figures(run):
    files = files_of(write_bundle(run))
    rows, ratios = (
        list(csv.DictReader(files[f"tables/{name}.csv"].decode("utf-8-sig").splitlines()))
        for name in ("measurements", "comparison")
    )
    assert [(row["machine"], row["median_us"], row["n"]) for row in rows[2:4]] == [
        ("pi", "40", "300"),
        ("pi", "10", "300"),
    ]
    assert (ratios[0]["algorithm"], ratios[0]["verdict"]) == ("ML-KEM-768", "faster")
    assert [float(ratios[0][name]) for name in ("time_us", "ratio")] == pytest.approx([30, 0.25])
    methods = files["methods.txt"].decode()
    for fact in ("2026-01-02", "Test CPU", "seed 7", "each of 3 fresh processes", "300 samples"):
        assert fact in methods


def test_host_names_go_from_fields_and_prose_but_equal_words_elsewhere_stay():
    peer = HOST.model_copy(update={"hostname": "local"})
    row = TlsRow(
        kex="X25519",
        sig="Ed25519",
        concurrency=1,
        method_version=1,
        status="failed",
        client_machine="bench-1",
        server_host=peer,
        error="bench-1 could not reach 10.9.0.3:4433",
        failures={"refused by 10.9.0.3": 3},
    )
    named = scripted([row], {"workload": "tls", "kex": ["X25519"], "sig": ["Ed25519"]})
    anonymous = named.without_host_names()
    everything = b"".join(files_of(write_bundle(anonymous)).values())
    assert [word for word in (b"bench-1", b"10.9.0.3", b'"pi"') if word in everything] == []
    [kept] = anonymous.results[0].document.measurements
    assert (kept.server_host.hostname, kept.network) == ("host-3", "local")
    assert "1 failed" in methods_paragraph([anonymous.results[0].document])


def test_an_altered_or_damaged_bundle_is_refused_and_a_rezipped_one_is_read(run):
    whole = write_bundle(run)
    files = files_of(whole)
    assert read_bundle(zipped({f"run/{name}": each for name, each in files.items()})).run == run
    faster = files["results/1.json"].replace(b"10000.0", b"1000.0")
    newer = files["manifest.json"].replace(b'"bundle_format": 1', b'"bundle_format": 2')
    for content, cause in (
        (zipped(files | {"results/1.json": faster}), "has changed"),
        (zipped(files | {"manifest.json": newer}), "newer pqlab"),
        (zipped({"manifest.json": files["manifest.json"]}), "lacks"),
        (zipped({"a.txt": b""}), "not a pqlab bundle"),
        (whole[:-30], "not a whole ZIP"),
    ):
        with pytest.raises(InputError, match=cause):
            read_bundle(content)

    generator = random.Random(1)
    for _ in range(200):
        damaged = bytearray(whole)
        damaged[generator.randrange(len(whole))] ^= 1 << generator.randrange(8)
        try:
            assert read_bundle(bytes(damaged)).run == run
        except InputError:
            continue


def without_reasons(data):
    """An anonymous copy says which warnings were raised and which fields are null, but not why."""
    if isinstance(data, list):
        return list(map(without_reasons, data))
    if not isinstance(data, dict):
        return data
    return {
        name: list(value) if name == "missing" else without_reasons(value)
        for name, value in data.items()
        if name != "remedy" and not (name == "evidence" and "remedy" in data)
    }


def test_a_real_run_is_bundled_rebuilt_offline_and_repeated(tmp_path):
    result, bundle = tmp_path / "result.json", tmp_path / "run.zip"
    asked = ["--algorithms", "ML-KEM-768,X25519", "--iterations", 30, "--output", result]
    assert pqlab("bench", "primitives", *asked).returncode == 0
    assert pqlab("bundle", "make", result, "--output", bundle, "--no-host-names").returncode == 0
    files = files_of(bundle.read_bytes())
    stored = json.loads(files["results/1.json"])
    assert stored["host"]["hostname"] != socket.gethostname()
    named = json.loads(result.read_text())["measurements"]
    assert list(map(without_reasons, stored["measurements"])) == list(map(without_reasons, named))

    rebuilt = pqlab("bundle", "tables", bundle, "--format", "latex")
    both = files["tables/measurements.tex"] + b"\n" + files["tables/comparison.tex"]
    assert (rebuilt.returncode, rebuilt.stdout) == (0, both.decode())

    repeated = pqlab("bundle", "repeat", bundle, "--format", "json")
    assert json.loads(repeated.stdout)["spec"] == stored["spec"]
    assert "the same CPU, system and builds" in repeated.stderr
    paper = pqlab("bundle", "tables", bundle, "--table", "paper", "--format", "latex")
    assert paper.stdout == files["tables/paper.tex"].decode()


@pytest.mark.parametrize(
    ("name", "rules", "hash_follows", "exit_code", "said"),
    [
        ("tables/comparison.tex", TABLE_RULES, False, 1, "has changed since"),
        ("tables/comparison.tex", TABLE_RULES, True, 1, "does not follow"),
        ("methods.txt", TABLE_RULES, True, 1, "does not follow"),
        ("tables/comparison.tex", None, True, 0, "older table rules (version 1;"),
        ("tables/comparison.tex", TABLE_RULES + 1, True, 0, "newer table rules"),
        ("tables/comparison.tex", None, False, 1, "has changed since"),
        ("spec.json", None, False, 1, "has changed since"),
    ],
)
def test_a_file_that_differs_fails_unless_other_table_rules_explain_it(
    run, tmp_path, name, rules, hash_follows, exit_code, said
):
    files = files_of(write_bundle(run))
    manifest = json.loads(files["manifest.json"])
    assert manifest.pop("table_rules") == TABLE_RULES
    files[name] += b"\n"
    if hash_follows:
        manifest["sha256"][name] = hashlib.sha256(files[name]).hexdigest()
    files["manifest.json"] = json.dumps(manifest | ({"table_rules": rules} if rules else {}))
    (tmp_path / "run.zip").write_bytes(zipped(files))

    done = pqlab("bundle", "tables", tmp_path / "run.zip", "--table", "comparison")
    assert (done.returncode, done.stdout) == (exit_code, files["tables/comparison.md"].decode())
    assert said in done.stderr and (name in done.stderr) == bool(exit_code)


def test_a_row_number_may_group_its_thousands(run, tmp_path):
    (tmp_path / "run.zip").write_bytes(write_bundle(run))
    done = pqlab("bundle", "tables", tmp_path / "run.zip", "--rows", "1,024")
    assert (done.returncode, "there is no row 1024" in done.stderr) == (2, True)


def test_a_file_that_was_taken_out_is_missed(run):
    files = files_of(write_bundle(run))
    assert read_bundle(zipped(files)).altered_files() == []
    del files["tables/paper.md"]
    assert read_bundle(zipped(files)).altered_files() == ["tables/paper.md"]


def test_the_paper_table_has_one_unit_and_keeps_what_weakens_a_row(run):
    rows = run.results[0].document.measurements
    rows[0].repetitions = timed_row(
        "X25519", "keygen", "aws-lc", [13.39e6, 13.4e6, 13.41e6]
    ).repetitions
    rows[1].warnings = [NoiseWarning(code="busy_machine", evidence="", remedy="")]
    rows[2].evidence, rows[3].notes = "imported", ["It is odd."]
    table = paper_tables(run)["paper"].chosen(
        ["Operation", "Median (µs)", "95% CI (µs)", "n", "Evidence"]
    )
    assert table.rows[0] == ["keygen", "13,400", "13,380–13,420", 300, "measured"]
    assert (table.rows[1][0], table.rows[2][-1]) == ("encaps*", "imported")
    assert "Test CPU" in table.caption and "busy machine" in table.caption
    assert "For ML-KEM-768: It is odd." in methods_paragraph([run.results[0].document])


def test_a_paper_table_of_handshakes_shows_whatever_sets_its_rows_apart():
    plain = handshake_row("X25519", "Ed25519", 50)
    rows = [plain, plain.model_copy(update={"mutual": True, "completed": 990})]
    run = scripted(rows, {"workload": "tls", "kex": ["X25519"], "sig": ["Ed25519"]})
    table = paper_tables(run)["paper"].chosen(["Handshake", "Median (ms)", "Timed out or failed"])
    assert table.rows == [["full", "50.0", 0], ["mutual", "50.0", 10]]
    assert "10 Mbit/s up" in table.caption and "link: lte" in table.caption


@pytest.mark.parametrize(("time", "agreement"), [(10_100, "overlap"), (20_000, "apart")])
def test_a_repeat_is_set_beside_the_original(time, agreement):
    def document(kem):
        rows = [
            timed_row(name, operation, "aws-lc", times)
            for name, times in (("X25519", [40_000] * 3), ("ML-KEM-768", [kem - 99, kem, kem + 99]))
            for operation in ("keygen", "encaps", "decaps")
        ]
        return scripted(rows, {"algorithms": ["X25519", "ML-KEM-768"]}).results[0].document

    what, [(_, before, _, found)] = side_by_side(document(10_000), document(time))
    assert (what, before, found) == ("Ratio of times", "0.250 (0.244–0.256)", agreement)


def test_a_caption_tells_a_draft_from_a_superseded_revision():
    names = ["X25519", "HQC-1", "Kyber768"]
    rows = [timed_row(name, "keygen", "liboqs", [1000] * 3) for name in names]
    caption = paper_tables(scripted(rows, {"algorithms": names}))["paper"].caption
    assert "before they are standards: HQC-1. Pre-standard: Kyber768." in caption
