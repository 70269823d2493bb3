import json
import signal
import statistics
import subprocess

import pytest

from pqlab_core import catalog
from pqlab_workers.libraries.registry import BUILT_IN
from pqlab_workers.machine.lock import machine_lock
from pqlab_workers.settings import settings_path
from tests.support.libraries import REAL_LIBOQS, recent_openssl, register_faulty_liboqs
from tests.support.processes import PQLAB, bench, descendants, is_gone, pqlab, wait_for


def test_a_row_holds_its_figures_sizes_and_conditions():
    document = bench("--algorithms", "mlkem768,ML-DSA-65,x25519", "--iterations", 205)
    assert (document["format"], bool(document["host"]["cpu"])) == (1, True)
    rows = document["measurements"]
    assert [(row["algorithm"], row["operation"], row["implementation"]) for row in rows] == [
        *(("ML-KEM-768", name, "liboqs") for name in ("keygen", "encaps", "decaps")),
        *(("ML-DSA-65", name, "liboqs") for name in ("keygen", "sign", "verify")),
        *(("X25519", name, "aws-lc") for name in ("keygen", "encaps", "decaps")),
    ]
    for row in rows:
        samples = [value for repetition in row["samples"] for value in repetition["ns"]]
        assert (row["status"], row["evidence"], row["n"], len(samples)) == (
            "ok",
            "measured",
            205,
            205,
        )
        assert row["median_ns"] == statistics.median(samples)
        assert row["mean_ns"] == pytest.approx(statistics.mean(samples))
        assert row["stdev_ns"] == pytest.approx(statistics.stdev(samples))
        cuts = statistics.quantiles(samples, n=100, method="inclusive")
        assert (row["p95_ns"], row["p99_ns"]) == pytest.approx((cuts[94], cuts[98]))
        assert row["ops_per_second"] == pytest.approx(1e9 / row["mean_ns"])
        assert len(row["repetitions"]) == 10
        assert (row["median_cycles"] is None) == ("median_cycles" in row["missing"])
        assert (row["median_cycles"] is None) == (row["cycle_counter"] is None)
        assert all(row["build"][f"{part}_backend"] for part in ("hash", "aes", "random"))
    assert [row["wire_bytes"] for row in rows[::3]] == [2272, 5261, 64]
    assert [row["security_category"] for row in rows[::3]] == [3, 3, None]


def test_every_promised_algorithm_runs_on_every_library_that_should_have_it():
    sized = {
        "ML-KEM-": (512, 768, 1024),
        "Kyber": (512, 768, 1024),
        "ML-DSA-": (44, 65, 87),
        "Dilithium": (2, 3, 5),
        "Falcon-": (512, 1024),
        "HQC-": (128, 192, 256),
        "SPHINCS+-SHA2-": ("128f-simple", "128s-simple"),
        "FrodoKEM-": ("640-AES", "976-AES", "1344-AES"),
    }
    named = {
        generation: [
            name for name, each in catalog.ALGORITHMS.items() if each.generation == generation
        ]
        for generation in ("hybrid", "classical")
    }
    post_quantum = [f"{stem}{size}" for stem, sizes in sized.items() for size in sizes]
    composites = [name for name in named["hybrid"] if "signature" in catalog.find(name).kinds]
    hybrids = [name for name in named["hybrid"] if name not in composites]
    for names, implementations in (
        (post_quantum + hybrids, "liboqs,liboqs-ref,liboqs-python"),
        (composites, "liboqs,liboqs-ref"),
        (named["classical"], "aws-lc,openssl,cryptography"),
    ):
        document = bench(
            "--algorithms", ",".join(names), "--impl", implementations, "--iterations", 1
        )
        assert {row["algorithm"] for row in document["measurements"]} == set(names)
        assert [row["error"] for row in document["measurements"] if row["status"] != "ok"] == []


def test_slh_dsa_and_the_drafts_are_measured_with_nothing_registered():
    names = ["SLH-DSA-SHA2-128f", "HQC-1", "HQC-3", "HQC-5", "FN-DSA-512", "FN-DSA-1024"]
    rows = bench("--algorithms", ",".join(names), "--iterations", 2)["measurements"]
    assert [(row["error"], row["n"]) for row in rows] == [(None, 2)] * 18
    assert [row["build"]["library"] for row in rows[::3]] == [
        *("OpenSSL", "hqc-kem", "hqc-kem", "hqc-kem", "fn-dsa", "fn-dsa")
    ]
    for row in rows[3:]:
        assert row["notes"][0].startswith(f"{row['family']} is a draft.")
        assert ("no AVX2" in row["notes"][-1]) == (row["family"] == "HQC")
        memory = row["telemetry"]["memory"]
        assert memory["peak_heap_bytes"] == 0
        assert memory["peak_stack_bytes"] > row["public_key_bytes"]
    assert rows[13]["mean_signature_bytes"] == 666
    listed = [line.split() for line in pqlab("algorithms").stdout.splitlines()]
    assert [line[0] for line in listed if "draft" in line] == [*names[4:], *names[1:4]]


def test_by_default_it_samples_until_precise_or_out_of_time():
    rows = bench("--algorithms", "HQC-128,Falcon-512", "--max-seconds", 1)["measurements"]
    assert {row["stop_reason"] for row in rows} <= {"precise", "time_cap"}
    assert all(
        row["median_ci95_ns"][0] <= row["median_ns"] <= row["median_ci95_ns"][1] for row in rows
    )
    assert "known security flaws" in rows[0]["notes"][0]
    assert 600 < rows[4]["mean_signature_bytes"] < rows[4]["signature_bytes"]


def test_what_a_library_lacks_is_unsupported_with_the_reason():
    rows = bench("--algorithms", "X25519,Kyber768", "--impl", "liboqs,aws-lc", "--iterations", 1)
    errors = {row["error"] for row in rows["measurements"] if row["status"] == "unsupported"}
    assert errors == {
        "X25519 on liboqs: liboqs has no classical algorithms",
        "Kyber768 on aws-lc: this library does not offer it",
    }


def test_the_table_opens_with_the_answer(tmp_path):
    output = tmp_path / "result.json"
    arguments = ("--algorithms", "Kyber768", "--impl", "liboqs,liboqs-ref", "--iterations", 100)
    done = pqlab("bench", "primitives", *arguments, "--output", output)
    assert done.stdout.startswith("Kyber768 (liboqs) ")
    assert "liboqs-ref / liboqs" in done.stdout
    assert len(json.loads(output.read_text())["measurements"]) == 6


def test_a_failed_row_exits_1_and_the_document_is_whole(tmp_path):
    register_faulty_liboqs(tmp_path, "crash")
    arguments = ("--algorithms", "ML-KEM-512,ML-KEM-768", "--impl", "faulty", "--iterations", 5)
    rows = bench(*arguments, exit_code=1)["measurements"]
    assert [row["status"] for row in rows] == ["failed"] * 3 + ["ok"] * 3
    assert [(row["median_ns"], row["samples"]) for row in rows[:3]] == [(None, None)] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--algorithms ML-KEM-786", "did you mean ML-KEM-768"),
        ("--algorithms X25519 --iterations 99999999999999", "limit of 1,000,000"),
        ("--algorithms X25519 --iterations -1", "from 1 to"),
        ("--algorithms X25519 --iterations many", "'many' is not a valid integer"),
        ("--algorithms X25519 --max-seconds nan", "finite"),
        ("--algorithms X25519 --impl awslc", "did you mean aws-lc"),
        ("--algorithms X25519 --output /no/such/folder/x.json", "there is no folder"),
        ("--algorithms ,", "choose at least one"),
        ("--suite standrd", "did you mean standard"),
        ("", "either --algorithms or --suite"),
    ],
)
def test_bad_input_exits_2_with_one_line(arguments, message):
    done = pqlab("bench", "primitives", *arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def start_bench(*arguments):
    command = [PQLAB, "bench", "primitives", "--format", "json", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_ctrl_c_prints_the_finished_repetitions():
    with start_bench("--algorithms", "HQC-128", "--iterations", "500") as process:
        assert any("Repetition 2" in line for line in process.stderr)
        engines = descendants(process.pid)
        process.send_signal(signal.SIGINT)
        rows = json.loads(process.stdout.read())["measurements"]
    assert (process.returncode, len(rows)) == (130, 3)
    assert all(row["n"] % 50 == 0 and row["n"] < 500 and row["stop_reason"] is None for row in rows)
    assert all(map(is_gone, engines))


def test_a_stuck_engine_dies_with_its_parent(tmp_path):
    register_faulty_liboqs(tmp_path, "hang")
    with start_bench("--algorithms", "ML-KEM-512", "--impl", "faulty") as process:
        seen = []

        def same_engine_for_a_while():
            seen.append(descendants(process.pid, "pqlab-engine"))
            return len(seen) > 20 and seen[-1] == seen[-20] and seen[-1]

        [engine] = wait_for(same_engine_for_a_while)
        process.kill()
    assert wait_for(lambda: is_gone(engine), seconds=10)


def test_it_waits_while_something_else_measures():
    with machine_lock(lambda: None):
        process = start_bench("--algorithms", "X25519", "--iterations", "1")
        assert process.stderr.readline().startswith("Waiting for another measurement")
        assert descendants(process.pid) == []
    assert json.loads(process.communicate()[0])["measurements"][0]["status"] == "ok"


def test_a_registered_openssl_brings_slh_dsa_and_keeps_apart_from_the_systems():
    assert pqlab("agent", "add-library", "new", "--openssl", recent_openssl().path).returncode == 0
    slh_dsa = bench("--algorithms", "SLH-DSA-SHA2-128f", "--impl", "new", "--iterations", 1)
    assert slh_dsa["measurements"][1]["n"] == 1
    rows = bench("--algorithms", "X25519", "--impl", "new,openssl", "--iterations", 1)[
        "measurements"
    ]
    assert len({row["build"]["sha256"] for row in rows}) == 2


def test_a_library_is_tried_before_it_is_registered(tmp_path):
    (tmp_path / "text.so").write_text("not a library")
    for name, option, path, message in (
        ("mine", "--liboqs", tmp_path / "text.so", "could not be loaded"),
        ("mine", "--openssl", REAL_LIBOQS, "not the libcrypto of OpenSSL"),
        ("liboqs", "--liboqs", REAL_LIBOQS, "built in"),
        ("My Lib", "--liboqs", REAL_LIBOQS, "lower-case letters"),
    ):
        done = pqlab("agent", "add-library", name, option, path)
        assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not settings_path().exists()


def test_libraries_come_and_go_and_the_operators_comments_stay():
    def offered():
        listed = json.loads(pqlab("algorithms", "--format", "json").stdout)["implementations"]
        return {each["name"] for each in listed} - BUILT_IN.keys()

    settings_path().write_text("# Ours.\nhang_seconds = 90\n")
    pqlab("agent", "add-library", "mine", "--liboqs", REAL_LIBOQS)
    assert offered() == {"mine"}
    pqlab("agent", "remove-library", "mine")
    assert offered() == set()
    assert settings_path().read_text().startswith("# Ours.\nhang_seconds = 90\n")


def test_the_lock_may_be_the_folder_that_docker_makes_for_a_mount(tmp_path, monkeypatch):
    monkeypatch.setenv("PQLAB_LOCK_FILE", str(tmp_path))

    def give_up(message):
        raise TimeoutError(message)

    with machine_lock(give_up), pytest.raises(TimeoutError, match="Waiting"), machine_lock(give_up):
        pass
