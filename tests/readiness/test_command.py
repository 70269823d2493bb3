import json
import os
from importlib.resources import files

import pytest
from click.testing import CliRunner

from pqlab.commands.readiness import readiness
from tests.readiness.support import certificate
from tests.support.processes import pqlab


@pytest.fixture
def sheet(tmp_path):
    path = tmp_path / "systems.csv"
    path.write_text("Name,Use,Key exchange\nCafé,SUCI,ML-KEM-768\n", encoding="utf-8")
    return path


def test_json_is_one_document_and_a_condition_sets_the_exit_code(tmp_path, sheet):
    (tmp_path / "shop.pem").write_bytes(b"".join(certificate()))
    report = tmp_path / "report.html"
    done = pqlab(
        "readiness",
        sheet,
        tmp_path / "shop.pem",
        "--format",
        "json",
        "--fail-on",
        "vulnerable",
        "--report",
        report,
    )
    assets = json.loads(done.stdout)["assets"]
    assert [(each["name"], each["algorithms"], each["quantum_status"]) for each in assets] == [
        ("Café", ["ML-KEM-768"], "safe"),
        ("shop.example", ["ECDSA-P384"], "vulnerable"),
    ]
    assert done.returncode == 1 and "--fail-on vulnerable: shop.example" in done.stderr
    assert "shop.example" in report.read_text(encoding="utf-8")


def test_bad_input_exits_2_with_one_line_and_writes_nothing(tmp_path, sheet):
    (tmp_path / "bad.csv").write_text("Name,Devices\nA,many\n")
    done = pqlab("readiness", sheet, tmp_path / "bad.csv", "--csv", tmp_path / "out.csv")
    assert (done.returncode, done.stdout, (tmp_path / "out.csv").exists()) == (2, "", False)
    assert done.stderr == "pqlab: bad.csv: line 2, column B (Devices): 'many' is not a number\n"


def test_the_table_prints_in_a_plain_locale(sheet):
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = pqlab("readiness", sheet, "--example", env=plain)
    assert (done.returncode, done.stderr) == (0, "")
    assert "7 of 10 systems rely on" in done.stdout


@pytest.mark.parametrize(
    ("policy", "condition", "code"),
    [
        ("nist-ir-8547", "unknown,not-ready,overdue,over-budget,non-compliant", 0),
        ("CNSA 2.0", "vulnerable", 0),
        ("CNSA 2.0", "non-compliant", 1),
        (str(files("pqlab_core.readiness.policies") / "bsi.toml"), "not-ready", 1),
    ],
)
def test_conditions(sheet, policy, condition, code):
    arguments = [str(sheet), "--policy", policy, "--fail-on", condition]
    assert CliRunner().invoke(readiness, arguments, standalone_mode=False).return_value == code


@pytest.mark.parametrize(
    ("budgets", "codes"), [("100,", [1, 0]), (",10", [1, 1]), (",9999", [0, 0])]
)
def test_a_budget_that_was_not_measured_fails_the_gate(sheet, budgets, codes):
    sheet.write_text(f"Name,Use,Key exchange,Latency budget,Bytes budget\nA,SUCI,X25519,{budgets}")
    done = [
        CliRunner().invoke(readiness, [str(sheet), "--fail-on", each], standalone_mode=False)
        for each in ("over-budget", "clearly-over-budget")
    ]
    assert [each.return_value for each in done] == codes
    reason = "The latency budget of A could not be checked. No measurements were given."
    assert (reason in done[0].stderr) == (codes == [1, 0])


def test_the_table_gives_every_reason_why_an_asset_fails(sheet):
    sheet.write_text('Name,Key exchange\nA,"X25519, P-384, Kyber768, ML-KEM-768"')
    shown = CliRunner().invoke(readiness, [str(sheet)], standalone_mode=False).stdout
    assert "breaks X25519 and ECDH-P384. Kyber768 is pre-standard" in " ".join(shown.split())


def test_a_real_result_file_prices_the_replacement(tmp_path, sheet):
    sheet.write_text("Name,Use,Key exchange\nSIMs,SUCI,X25519\n")
    results = tmp_path / "results.json"
    pqlab(
        "bench",
        "primitives",
        "--algorithms",
        "X25519,X25519MLKEM768",
        "--iterations",
        "20",
        "--output",
        results,
        check=True,
    )
    done = pqlab("readiness", sheet, "--results", results, "--format", "json", check=True)
    rows = json.loads(results.read_text())["measurements"]
    signs = {"X25519": -1, "X25519MLKEM768": 1}
    used = (each for each in rows if each["operation"] != "keygen")
    added = sum(signs[each["algorithm"]] * each["median_over_repetitions_ns"] for each in used)
    assert json.loads(done.stdout)["systems"][0]["cost"]["median_ns"]["value"] == pytest.approx(
        added
    )


def test_a_guessed_mapping_is_printed_and_can_be_corrected(sheet):
    sheet.write_text("App name,Use,Cipher in use,Old\nSIMs,SUCI,ML-KEM-768,X25519\n")
    done = pqlab("readiness", sheet, "--fail-on", "vulnerable")
    assert done.returncode == 1 and "D  'Old'            Algorithms (guessed)" in done.stderr
    done = pqlab("readiness", sheet, "--fail-on", "vulnerable", "--column", "old=Ignore")
    assert done.returncode == 0 and "'Old' names X25519, but was ignored" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--column", "Uses=use"], "unknown --column heading 'Uses'; did you mean Use?"),
        (["--column", "Use=ownr"], "unknown --column field 'ownr'; did you mean owner?"),
        (["--column", "Use"], "write it as HEADING=FIELD"),
        (["--skip-sheet", "PKI"], "unknown --skip-sheet name 'PKI'"),
    ],
)
def test_a_correction_that_fits_nothing_is_refused(sheet, arguments, cause):
    done = CliRunner().invoke(readiness, [str(sheet), *arguments], standalone_mode=False)
    assert cause in str(done.exception)
