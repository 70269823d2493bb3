import socket
import time
from ipaddress import ip_address

import pytest

from benchmarks.tls_openssl import make_chain, s_server
from pqlab_core.errors import InputError
from pqlab_core.tls.target import Target
from pqlab_workers.addresses import certificate_recipients, target_addresses
from pqlab_workers.settings import OperatorSettings, TlsSettings, load_settings, settings_path
from tests.tls.needs import openssl
from tests.tls.runs import row_of, rows_of

LOOPBACK_ALLOWED = OperatorSettings(tls={"targets": ["127.0.0.1:*"], "target_rate": 20})


@pytest.fixture
def listener():
    """It completes TCP's handshake, and then says nothing."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def at(listener):
    return {"host": "127.0.0.1", "port": listener.getsockname()[1]}


@pytest.mark.parametrize(
    ("rules", "port", "resolved", "allowed"),
    [
        (["www.site.test"], 443, ["93.0.0.1"], ["93.0.0.1"]),
        (["*.site.test:*"], 8443, ["93.0.0.1", "10.0.0.1"], ["93.0.0.1"]),
        (["10.0.0.0/24:8443"], 8443, ["::ffff:10.0.0.7", "10.0.1.7"], ["10.0.0.7"]),
        (["[fd00::/8]"], 443, ["fd00::1"], ["fd00::1"]),
        ([], 443, ["93.0.0.1"], []),
        (["www.site.test"], 22, ["93.0.0.1"], []),
        (["site.test", "*.ite.test"], 443, ["93.0.0.1"], []),
        (["www.site.test"], 443, ["127.0.0.1", "192.168.0.1", "::ffff:127.0.0.1"], []),
        (["0.0.0.0/0"], 443, ["169.254.7.7", "0.0.0.0", "224.0.0.9"], []),
    ],
)
def test_rules_are_checked_on_what_the_name_resolves_to(
    monkeypatch, rules, port, resolved, allowed
):
    """Against a made-up resolver. Nothing is connected to."""
    answers = [(0, 0, 0, "", (address, port)) for address in resolved]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: answers)
    arguments = (Target(host="www.site.test", port=port), TlsSettings(targets=rules))
    if allowed:
        assert [str(address) for address in target_addresses(*arguments)] == allowed
    else:
        with pytest.raises(InputError, match="may not connect"):
            target_addresses(*arguments)


def test_an_agent_connects_nowhere_by_default(listener):
    with pytest.raises(InputError, match=r"`targets` under \[tls\]"):
        row_of(target=at(listener))
    with pytest.raises(InputError, match=r"`interfaces` under \[tls\]"):
        row_of(LOOPBACK_ALLOWED, target=at(listener), client_interface="lo")
    with pytest.raises(BlockingIOError):
        listener.accept()


@pytest.mark.parametrize(
    ("rules", "server_name", "allowed"),
    [
        (["*.site.test"], None, ["10.0.0.1", "10.0.1.1"]),
        (["*.site.test"], "api.site.test", ["10.0.0.1", "10.0.1.1"]),
        (["10.0.1.0/24"], None, ["10.0.1.1"]),
        (["www.site.test"], "admin.site.test", []),
        (["www.site.test:8443", "api.site.test"], None, []),
    ],
)
def test_a_client_certificate_goes_only_to_its_own_targets(rules, server_name, allowed):
    """Nothing is connected to."""
    settings = TlsSettings(client_certificates={"me": {"cert": "me.pem", "targets": rules}})
    target = Target(host="www.site.test", port=443, server_name=server_name)
    arguments = ("me", target, [ip_address("10.0.0.1"), ip_address("10.0.1.1")], settings)
    if allowed:
        assert list(map(str, certificate_recipients(*arguments))) == allowed
    else:
        with pytest.raises(InputError, match="may not present the client certificate me"):
            certificate_recipients(*arguments)


def test_a_client_certificate_goes_to_no_site_by_default(listener):
    tls = {"targets": ["127.0.0.1:*"], "client_certificates": {"me": {"cert": "me.pem"}}}
    with pytest.raises(InputError, match=r"`targets` under \[tls.client_certificates.me\]"):
        row_of(OperatorSettings(tls=tls), target=at(listener), client_certificate="me")
    with pytest.raises(BlockingIOError):
        listener.accept()


@pytest.mark.parametrize(
    "line", ['targets = ["*"]', 'targets = ["10.0.0.1/8"]', "user_is_here = true"]
)
def test_a_wrong_setting_is_named(line):
    settings_path().write_text(f"[tls]\n{line}\n")
    with pytest.raises(InputError, match=r"TLS target|user_is_here"):
        load_settings()


def test_an_agent_keeps_to_its_rate_however_many_clients_there_are(tmp_path):
    openssl()
    make_chain(tmp_path, "ECDSA-P256")
    with s_server(tmp_path, "-www") as port:
        site = {"host": "127.0.0.1", "port": port, "server_name": "localhost"}
        site["ca_pem"] = (tmp_path / "root.pem").read_text()
        row = row_of(LOOPBACK_ALLOWED, target=site, handshakes=11, concurrency=[8])
    assert (row.completed, row.handshakes_per_second) == (11, None)
    assert row.window_ns >= 0.5e9


def test_a_stalled_server_costs_one_timeout_for_the_whole_run(listener):
    started = time.monotonic()
    kex = ["X25519MLKEM768", "X25519", "ECDH-P256"]
    rows = rows_of(LOOPBACK_ALLOWED, kex=kex, target=at(listener), timeout_seconds=0.3)
    assert time.monotonic() - started > 0.3
    assert [(row.status, row.timed_out) for row in rows] == [("failed", n) for n in (0, 1, 0)]
    assert all("timed out in the handshake" in row.error for row in rows)


def test_a_refused_port_says_so():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        row = row_of(LOOPBACK_ALLOWED, target=at(unheard))
    assert (row.status, row.attempted, row.completed) == ("failed", 1, 0)
    assert "the connection was refused" in row.error
