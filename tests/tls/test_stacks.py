"""Every stack and transport does what it is asked, or says why it cannot."""

from itertools import product
from types import SimpleNamespace

import pytest

from pqlab_core.export.ratios import ratio_rows
from pqlab_core.tls.analysis import analyse
from pqlab_core.tls.comparisons import comparisons
from pqlab_workers.libraries import registry
from pqlab_workers.libraries.capabilities import library_capabilities
from pqlab_workers.libraries.probe import survey
from pqlab_workers.settings import OperatorSettings, RegisteredLibrary
from pqlab_workers.tls.replies import RoundTrips
from tests.support.handshakes import HYBRID
from tests.support.libraries import recent_openssl
from tests.tls.needs import need_links, on_path
from tests.tls.runs import MS, row_of, rows_of

BUNDLED = "openssl-bundled"
STACKS = ["rustls", BUNDLED]
EVERY_PAIR = {"stacks": STACKS, "server_stacks": STACKS}
NEXT = {"kex": [HYBRID], "sig": ["ML-DSA-65"]}


@pytest.mark.parametrize("option", [None, "mutual", "resumption", "hello_retry"])
def test_each_client_does_every_kind_of_handshake_with_each_server(option):
    options = {option: True} if option else {}
    rows = rows_of(**NEXT, **EVERY_PAIR, **options, concurrency=[2], handshakes=6)
    assert [(row.stack, row.server_stack) for row in rows] == list(product(STACKS, STACKS))
    assert len({row.cell for row in rows}) == 4 and len({row.alternation for row in rows}) == 1
    for row in rows:
        assert (row.error, row.completed, row.server_cpu_ns > 0) == (None, 6, True)
        assert (row.cipher_suite, row.group_code) == ("TLS13_AES_128_GCM_SHA256", 0x11EC)
        assert len(row.flights) == (5 if option == "hello_retry" else 3)
        assert (row.server_bytes > 14_000) == (option != "resumption")
        assert (row.client_bytes > 14_000) == (option == "mutual")
        for each in row.providers:
            stack = row.stack if each.side == "client" else row.server_stack
            assert each.implementation == {"rustls": "liboqs"}.get(stack, stack)


def test_every_option_at_once_with_a_download_on_each_stack_and_over_quic():
    fields = {
        "mutual": True,
        "resumption": True,
        "hello_retry": True,
        "payloads_bytes": [0, 3_000_000],
    }
    rows = rows_of(**NEXT, **fields, stacks=STACKS, transports=["tcp", "quic"])
    assert [row.status for row in rows] == ["ok", "ok", "ok", "unsupported"] * 2
    assert all(row.completed == 3 for row in rows if row.status == "ok")
    assert all(row.server_total_bytes > 3_000_000 for row in rows[4:7])
    assert rows[3].error.endswith("(openssl-bundled over QUIC): pqlab runs QUIC on rustls alone")


def test_each_stack_and_transport_has_a_baseline_of_its_own():
    rows = rows_of(kex=["X25519", HYBRID], stacks=STACKS, transports=["tcp", "quic"])
    assert {(each.row, each.baseline) for each in comparisons(rows)} == {(1, 0), (3, 2), (5, 4)}
    scenarios = analyse(rows).scenarios
    assert [each.label.removeprefix("ideal, 244 B, 1 client, ") for each in scenarios] == [
        *STACKS,
        *(f"{each} over QUIC" for each in STACKS),
    ]
    version = rows[2].providers[0].build.version
    for each, ending in zip(
        scenarios, ["on rustls.", f"on OpenSSL {version}.", "over QUIC."], strict=False
    ):
        assert each.headline.endswith(f"with X25519 {ending}")


def test_a_spec_that_names_no_stack_means_rustls_over_tcp():
    row = row_of()
    assert (row.stack, row.transport, row.chain_kind) == ("rustls", "tcp", "private")
    assert not {"stack", "server_stack", "transport", "chain"} & set(row.conditions)


def test_two_openssls_of_one_name_each_run_their_own_code(monkeypatch):
    """The system's and nginx's are both libcrypto.so.3; the loader would give both the first."""
    third = on_path("nginx", monkeypatch).parent / "lib/libcrypto.so.3"
    libraries = {"three": RegisteredLibrary(kind="openssl", path=third), "recent": recent_openssl()}
    names = ["openssl", "three", "recent", BUNDLED]
    rows = rows_of(OperatorSettings(libraries=libraries), kex=["X25519", HYBRID], stacks=names)
    assert [row.error for row in rows[::2] + rows[3::2]] == [None] * 7
    assert len({row.providers[0].build.sha256 for row in rows[::2]}) == 4


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"kex": ["HQC-128"]}, "HQC-128 on openssl-bundled: this library does not offer it"),
        ({"sig": ["SLH-DSA-SHA2-128f"], "intermediates": 0}, "does not sign with this algorithm"),
        ({"sig": ["MLDSA44-ECDSA-P256"]}, "OpenSSL has no composite signatures"),
    ],
)
def test_what_openssl_cannot_do_is_unsupported_on_either_side_and_spares_the_rest(fields, reason):
    rows = rows_of(**EVERY_PAIR, **fields)
    assert [row.status for row in rows] == ["ok"] + ["unsupported"] * 3
    assert all(reason in row.error for row in rows[1:])


def test_a_library_that_is_no_openssl_is_no_stack():
    rows = rows_of(stacks=["liboqs", "absent"])
    assert [row.cause for row in rows] == [
        f"this agent has no OpenSSL named {name}" for name in ("liboqs", "absent")
    ]


def test_the_library_is_chosen_under_rustls_alone():
    rows = rows_of(kex=[HYBRID], stacks=STACKS, implementations=["liboqs", "aws-lc"])
    assert [(row.implementation, row.providers[0].implementation) for row in rows] == [
        ("liboqs", "liboqs"),
        ("aws-lc", "aws-lc"),
        (None, BUNDLED),
    ]


def test_an_openssl_that_could_not_be_built_says_why_and_the_rest_works(tmp_path, monkeypatch):
    (tmp_path / BUNDLED).mkdir()
    (tmp_path / BUNDLED / "error.txt").write_text("perl is not installed")
    monkeypatch.setattr(registry, "NATIVE", tmp_path)
    rustls, bundled = rows_of(stacks=STACKS)
    assert (rustls.status, bundled.status) == ("ok", "unsupported")
    [line] = [e for e in library_capabilities(survey(OperatorSettings())) if e.title == BUNDLED]
    for text in (bundled.error, line.detail):
        assert "could not be built: perl is not installed" in text


def test_quic_counts_its_round_trips_and_the_wait_on_the_amplification_limit():
    sigs = ["ECDSA-P256", "ML-DSA-44", "ML-DSA-65"]
    rows = rows_of(kex=["X25519", HYBRID], sig=sigs, transports=["quic"])
    assert [row.round_trips for row in rows] == [1, 2, 3, 1, 2, 2]
    assert [row.amplification_limited for row in rows] == [False, True, True] * 2
    assert [row.client_hello_segments for row in rows] == [1] * 3 + [2] * 3
    for row in rows:
        assert row.server_bytes <= 1200 * row.server_datagrams < row.server_bytes + 3600
        # A probe of the path's MTU would be larger, and is no part of a handshake.
        assert row.client_bytes <= 1200 * row.client_datagrams
        assert row.connect is None and row.first_byte.median_ns > row.full_handshake.median_ns
    assert "3 round trips in place of 1" in analyse(rows).scenarios[0].answers[1].detail


def test_on_a_link_quic_takes_the_round_trips_that_it_counted():
    need_links()
    # Not ML-DSA-65, whose flight is so near the window's size that the ACKs' timing can decide.
    fields = {"kex": ["X25519", HYBRID], "sig": ["ECDSA-P256", "ML-DSA-44"], "rtts_ms": [100]}
    for row in rows_of(**fields, transports=["quic"], handshakes=5):
        assert int(row.min_ns / (100 * MS)) == row.round_trips


def test_quic_counts_no_more_round_trips_than_its_timed_handshakes_took(monkeypatch):
    need_links()
    monkeypatch.setattr(RoundTrips, "note_on", lambda _, row: setattr(row, "round_trips", 9))
    row = row_of(sig=["ML-DSA-44"], transports=["quic"], rtts_ms=[100])
    assert row.round_trips == 2


def test_a_mutual_headline_counts_the_round_trip_that_the_clients_chain_costs():
    need_links()
    rows = rows_of(sig=["ECDSA-P256", "ML-DSA-87"], mutual=True, rtts_ms=[100])
    [scenario] = analyse(rows).scenarios
    assert "median time to first byte" in scenario.headline
    # Each side's chain overflows its initial window once.
    assert round(scenario.entries[1].added_ns / (100 * MS)) == 2
    document = SimpleNamespace(rows_of=lambda kind: [r for r in rows if isinstance(r, kind)])
    exported = ratio_rows(document)
    assert exported[1].measure == "median time to first byte"
    assert exported[1].found.difference_ns == pytest.approx(scenario.entries[1].added_ns)


def test_quic_recovers_from_loss_and_keeps_to_the_links_mtu():
    need_links()
    link = {"name": "lossy", "rtt_ms": 5, "loss_percent": 3, "mtu": 1280}
    fields = {"transports": ["quic"], "payloads_bytes": [300_000], "timeout_seconds": 60}
    row, refused = rows_of(**NEXT, **fields, links=[link, {"name": "narrow", "mtu": 1000}])
    assert row.completed == 3 and row.server_retransmissions > 0
    assert "QUIC needs an MTU of 1,228" in refused.error


def test_a_wide_initial_window_leaves_only_the_amplification_limit():
    need_links()
    row = row_of(sig=["ML-DSA-65"], transports=["quic"], links=[{"initial_window": 40}])
    assert (row.round_trips, row.amplification_limited) == (2, True)
