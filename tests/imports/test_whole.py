"""The command and the page, with one real server."""

import json

from click.testing import CliRunner
from playwright.sync_api import expect

from pqlab.commands.import_file import import_file
from pqlab_core.imports.detect import read
from tests.imports.test_archive import OPENSSL, PI
from tests.support.processes import pqlab


def imported(*arguments):
    return CliRunner().invoke(import_file, list(map(str, arguments)), catch_exceptions=False).stdout


def test_from_a_file_to_a_comparison(page, server, console_errors, tmp_path, monkeypatch):
    (pi := tmp_path / "pi.txt").write_text(PI)
    (broken := tmp_path / "broken.txt").write_text(PI.replace(" 60.000", " sixty"))
    page.goto("/import")
    page.get_by_label("File", exact=True).set_input_files(broken)
    expect(page.get_by_role("alert")).to_contain_text("broken.txt: line 13: Time (us): mean is")
    assert "422" in console_errors.pop()
    page.get_by_label("File", exact=True).set_input_files(pi)
    expect(page.get_by_role("row").filter(has_text="not in the catalog")).to_have_count(3)
    assert server.get("/runs")["runs"] == []
    page.get_by_placeholder("raspberry-pi-4").fill("pi")
    page.get_by_role("button", name="Import 6 rows").click()

    expect(
        page.get_by_text("takes 2.00× the time of ML-KEM-768 (liboqs, imported)")
    ).to_be_visible()
    page.get_by_role("button", name="Kyber768-90s").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("Imported, from line 12 of the file")
    page.goto("/compare")
    expect(page.get_by_role("columnheader", name="Sum of means")).to_be_visible()

    (openssl := tmp_path / "laptop.txt").write_text(OPENSSL)
    monkeypatch.setenv("PQLAB_SERVER", server.url)
    assert "as run 2, for the machine laptop, in http" in imported(openssl)
    direct = imported(openssl, "--data-dir", server.data_dir)
    assert direct.startswith("Nothing was added: these results are already run 2")
    printed = json.loads(imported(pi, "--dry-run"))
    assert (printed["format"], printed["measurements"][0]["mean_ns"]) == (1, 20_000)
    refused = pqlab("import", broken)
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (2, "", 1)

    for arguments in (
        ["primitives", "--algorithms", "X25519", "--iterations", 20],
        ["tls", "--kex", "X25519", "--sig", "Ed25519", "--handshakes", 3],
    ):
        file = tmp_path / "offline.json"
        assert pqlab("bench", *arguments, "--output", file).returncode == 0
        stored = server.api.post("/imports?machine=offline", content=file.read_bytes()).json()
        job = server.job(stored["run_id"])
        assert server.get(f"/jobs/{job['id']}/document")["measurements"] == [
            row | {"evidence": "imported"} for row in json.loads(file.read_text())["measurements"]
        ]
        assert read("again", server.api.get(f"/jobs/{job['id']}/document").content).digest == (
            read("first", file.read_bytes()).digest
        )
