"""Key exchanges between the real ssh and sshd."""

import json
import os

import pytest

from pqlab_core.ssh.spec import SshSpec
from pqlab_core.tls.analysis import analyse
from pqlab_core.tls.comparisons import comparisons
from pqlab_workers.ssh import programs
from tests.support.processes import pqlab
from tests.tls.needs import need_links, on_path
from tests.tls.runs import MS, rows_of

CLASSICAL, HYBRID = "curve25519-sha256", "mlkem768x25519-sha256"


@pytest.fixture
def openssh(monkeypatch):
    return on_path("openssh", monkeypatch)


def stand_in(folder, monkeypatch, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


def test_the_command_pairs_the_hybrid_with_todays_exchange_and_leaves_nothing(openssh, tmp_path):
    (home := tmp_path / "home/.ssh").mkdir(parents=True)
    (home / "config").write_text("This would stop any ssh that read it.\n")
    (scratch := tmp_path / "a 100% odd name").mkdir()
    environment = os.environ | {"HOME": str(home.parent), "TMPDIR": str(scratch)}
    arguments = ("--kex", f"{CLASSICAL},{HYBRID}", "--handshakes", 5, "--format", "json")
    done = pqlab("bench", "ssh", *arguments, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    document = json.loads(done.stdout)
    today, hybrid = document["measurements"]
    for row in (today, hybrid):
        assert (row["workload"], row["sig"], row["attempted"], row["completed"]) == (
            "ssh",
            "ssh-ed25519",
            5,
            5,
        )
        assert row["median_ns"] == row["full_handshake"]["median_ns"]
        assert row["bytes_per_second"] is None and "bytes_per_second" in row["missing"]
        assert row["server_cpu_ns"] > MS and row["client_cpu_ns"] > MS
    # ML-KEM-768's key one way and its ciphertext the other, give or take a longer name and padding.
    assert abs(hybrid["client_bytes"] - today["client_bytes"] - 1184) <= 16
    assert abs(hybrid["server_bytes"] - today["server_bytes"] - 1088) <= 16
    found = {each["measure"] for each in document["comparisons"] if each["basis"] == "paired"}
    assert found == {"full_handshake", "handshake", "client_cpu", "server_cpu", "rate"}
    assert [each.name for each in home.iterdir()] == ["config"] and not list(scratch.iterdir())


def test_each_host_key_and_exchange_runs_under_load(openssh):
    keys = ["ssh-ed25519", "ssh-mldsa44-ed25519", "ecdsa-sha2-nistp384", "rsa-sha2-512"]
    kex = ["sntrup761x25519-sha512", CLASSICAL]
    rows = rows_of(workload="ssh", kex=kex, host_keys=keys, concurrency=[2], handshakes=6)
    assert [(row.error, row.completed) for row in rows] == [(None, 6)] * 8
    assert {each.baseline for each in comparisons(rows)} == {4}
    assert rows[5].server_bytes - rows[4].server_bytes > 1312 + 2420
    answers = analyse(rows).scenarios[0].answers
    assert answers[0].sentence.startswith("The sntrup761x25519-sha512 key exchange")
    assert answers[1].sentence.startswith("The ssh-mldsa44-ed25519@openssh.com host key")


def test_over_a_link_the_exchange_takes_two_round_trips(openssh):
    need_links()
    for row in rows_of(workload="ssh", rtts_ms=[300], handshakes=1):
        assert int(row.min_ns / (300 * MS)) == 2 and int(row.connect.min_ns / (300 * MS)) == 1


def test_the_time_leaves_out_the_start_of_sshd(openssh, tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, "sshd", f'sleep 0.25; exec {openssh}/sshd "$@"')
    [row] = rows_of(workload="ssh", kex=[CLASSICAL], handshakes=1)
    assert row.median_ns < row.window_ns - 250 * MS


def test_a_missing_program_fails_its_rows_by_name(openssh, tmp_path, monkeypatch):
    for name in ("ssh", "ssh-keygen"):
        (tmp_path / name).symlink_to(openssh / name)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(programs, "_SYSTEM_FOLDERS", ())
    rows = rows_of(workload="ssh")
    assert [(row.status, "there is no sshd on PATH" in row.error) for row in rows] == [
        ("failed", True)
    ] * 2
    [found] = programs.capabilities(None)
    assert not found.available and "openssh-server" in found.remedy


def test_an_sshd_that_dies_fails_its_rows_in_its_own_words(openssh, tmp_path, monkeypatch):
    script = f'[ "$1" = -V ] && exec {openssh}/sshd -V; echo no entropy >&2; exit 1'
    stand_in(tmp_path, monkeypatch, "sshd", script)
    for row in rows_of(workload="ssh"):
        assert row.status == "failed" and "sshd said: no entropy" in row.error


def test_a_host_key_that_does_not_verify_fails(openssh, tmp_path, monkeypatch):
    programs.run(openssh / "ssh-keygen", "-t", "ed25519", "-N", "", "-f", tmp_path / "other")
    sshd = f"exec {openssh}/sshd"
    script = f'[ "$1" = -V ] && {sshd} -V; {sshd} $1 $2 $3 "$4" -h {tmp_path}/other'
    stand_in(tmp_path, monkeypatch, "sshd", script)
    for row in rows_of(workload="ssh"):
        assert row.status == "failed" and "Host key verification failed" in row.error


def test_an_exchange_that_this_openssh_lacks_is_unsupported(openssh):
    today, absent = rows_of(workload="ssh", kex=[CLASSICAL, "mlkem1024nistp384-sha384"])
    assert (today.status, absent.status) == ("ok", "unsupported")
    assert "has no mlkem1024nistp384-sha384" in absent.error


def test_names_are_read_in_any_case_and_by_the_catalog_and_a_wrong_one_gets_a_hint():
    spec = SshSpec(
        kex=["X25519", " MLKEM768X25519-SHA256", "X25519MLKEM768"], host_keys=["Ed25519"]
    )
    assert (spec.kex, spec.host_keys) == ([CLASSICAL, HYBRID], ["ssh-ed25519"])
    with pytest.raises(ValueError, match=HYBRID):
        SshSpec(kex=["mlkem768x25519"])
