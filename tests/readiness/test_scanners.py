"""The output of nmap, testssl.sh, ssh-audit and Zeek."""

import csv
import io
import json
import time
from contextlib import suppress
from datetime import date
from pathlib import Path

import pytest

from pqlab_core.errors import InputError
from pqlab_core.readiness.algorithms import identify, worst
from pqlab_core.readiness.merging import merge
from pqlab_core.readiness.readers import read
from pqlab_core.readiness.verdicts import roles_in_use
from tests.backend.conftest import api, app, settings  # noqa: F401
from tests.readiness.support import certificate
from tests.support.processes import pqlab
from tests.support.samples import SAMPLES
from tests.support.uploads import as_file

OUTPUT = Path(__file__).with_name("scanner_output")
FIXTURES = sorted(each.name for each in OUTPUT.iterdir())
HYBRID = "X25519MLKEM768"
ONLY_HYBRID = {
    **dict.fromkeys(("SSLv2", "SSLv3", "TLS1", "TLS1_1", "TLS1_2"), "not offered"),
    "TLS1_3": "offered with final",
    "FS_KEMs": HYBRID,
    "FS_TLS13_sig_algs": "ML-DSA-65",
}
ZEEK_FIELDS = ["id.resp_h", "id.resp_p", "version", "cipher", "curve", "server_name", "last_alert"]
ZEEK_ROWS = [
    "192.0.2.7 443 TLSv13 TLS_AES_128_GCM_SHA256 unknown-4588 Shop.Example -",
    "192.0.2.8 443 TLSv12 TLS_RSA_WITH_AES_128_CBC_SHA - shop.example -",
    "2001:db8::7 8443 TLSv13 TLS_AES_128_GCM_SHA256 X25519MLKEM768 - -",
    "192.0.2.6 443 TLSv13 TLS_AES_128_GCM_SHA256 unknown-65100 - -",
    "192.0.2.9 443 - - - old.example protocol_version",
]


def fixture(name):
    return (OUTPUT / name).read_text(encoding="utf-8")


def sample(name):
    if not (path := SAMPLES / "scanners" / name).exists():
        pytest.skip(f"{path} is absent")
    return path.read_text(encoding="utf-8")


def systems(text, name="scan"):
    return {each.name: each for each in read(name, text.encode()).systems}


def used(system, role="key_exchange"):
    return set(roles_in_use(system)[role].algorithms)


def is_settled(system, role="key_exchange"):
    return not roles_in_use(system)[role].vague_assets


def status(system, role="key_exchange"):
    statuses = [identify(name).status for name in used(system, role)]
    return worst(statuses if is_settled(system, role) else [*statuses, "unknown"])


def cause(system):
    [asset] = system.assets
    assert asset.incomplete
    assert status(system) == status(system, "authentication") == "unknown"
    return asset.name


def flat_json(findings, host="shop.example/192.0.2.7"):
    where = {"ip": host, "port": "443", "severity": "OK"}
    return json.dumps([{"id": id_, **where, "finding": text} for id_, text in findings.items()])


def pretty_json(findings):
    listed = [{"id": id_, "severity": "OK", "finding": text} for id_, text in findings.items()]
    target = {"targetHost": "shop.example", "ip": "192.0.2.7", "port": "443", "fs": listed}
    return json.dumps(
        {"Invocation": "testssl.sh shop.example", "scanResult": [target], "scanTime": 60}, indent=2
    )


def as_csv(findings):
    out = io.StringIO()
    rows = [[id_, "shop.example/192.0.2.7", "443", "OK", text] for id_, text in findings.items()]
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(
        [["id", "fqdn/ip", "port", "severity", "finding"], *rows]
    )
    return out.getvalue()


def zeek_table(rows, fields=ZEEK_FIELDS):
    lines = [" ".join(["#fields", "ts", *fields]), *(f"1798794000.000000 {row}" for row in rows)]
    return "#separator \\x09\n" + "\n".join(lines).replace(" ", "\t") + "\n"


def zeek_json(rows):
    connections = (zip(ZEEK_FIELDS, row.split(), strict=True) for row in rows)
    return "".join(
        json.dumps({"established": True} | {k: v for k, v in each if v != "-"}) + "\n"
        for each in connections
    )


TESTSSL_FORMS = pytest.mark.parametrize("form", [flat_json, pretty_json, as_csv])
NMAP_FORMS = pytest.mark.parametrize("name", ["nmap.xml", "nmap.txt"])


@NMAP_FORMS
def test_nmap_gives_each_port_its_algorithms(name):
    found = systems(fixture(name))
    site, ssh = found["shop.example:443"], found["shop.example:22"]
    assert used(site) == {"X25519", "ECDH-P256", "RSA-2048"}
    # Only a suite tells of the ECDSA certificate.
    assert used(site, "authentication") == {"RSA-2048", "RSA", "ECDSA"}
    assert date(2027, 6, 1) in [a.certificate.not_after for a in site.assets if a.certificate]
    assert (status(ssh), used(ssh, "authentication")) == ("hybrid", {"RSA-3072", "Ed25519"})


@NMAP_FORMS
def test_a_silent_port_and_a_timeout_are_unknown_and_a_cleartext_port_is_noted(name):
    inventory = read(name, fixture(name).encode())
    found = {each.name: each for each in inventory.systems}
    assert "only post-quantum" in cause(found["shop.example:8443"])
    assert "host timeout" in cause(found["192.0.2.9:443"])
    assert "shop.example:80" not in found and "shop.example:80" in inventory.notes[0]


@NMAP_FORMS
def test_nmap_never_shows_that_tls_is_ready(name):
    text = fixture(name).replace("ecdh_x25519", HYBRID).replace("secp256r1", HYBRID)
    for suite in ("TLS_ECDHE_ECDSA", "TLS_RSA"):
        text = text.replace(suite, "TLS_AKE")
    site = systems(text)["shop.example:443"]
    assert (used(site), status(site)) == ({HYBRID}, "unknown")


@pytest.mark.parametrize(("name", "end"), [("nmap.xml", '="true"'), ("nmap.txt", "Skipping")])
def test_a_stopped_nmap_keeps_its_hosts_and_says_that_more_may_be_missing(name, end):
    found = systems(fixture(name).partition(end)[0])
    assert status(found["shop.example:443"]) == "vulnerable"
    assert "stopped" in cause(found["scan (rest of the scan)"])


def test_hosts_that_are_down_are_unknown_unless_a_range_was_swept():
    text = fixture("nmap.txt").replace("2 IP addresses", "5 IP addresses")
    assert "3 targets did not answer" in cause(systems(text)["scan (hosts that are down)"])
    swept = read("scan", text.replace("Example 192.0.2.9", "Example 192.0.2.8/30").encode())
    assert "3 targets did not answer" in swept.notes[0]
    assert not any("down" in each.name for each in swept.systems)


def test_an_ssh_list_with_a_line_missing_is_not_ready():
    text = fixture("nmap.txt").replace("kex_algorithms: (2)", "kex_algorithms: (3)")
    assert status(systems(text)["shop.example:22"]) == "unknown"


def test_a_certificate_is_read_from_its_pem_where_there_is_one():
    pem = certificate()[0].decode()
    xml = fixture("nmap.xml").replace('00:00"/>', f'00:00"><elem key="pem">{pem}</elem></script>')
    assert used(systems(xml)["shop.example:443"], "authentication") == {"ECDSA-P384", "RSA"}
    chain = {"cert_keySize": "ML-DSA-65", "intermediate_cert <#1>": pem.replace("\n", " ")}
    [site] = systems(flat_json(ONLY_HYBRID | chain)).values()
    assert used(site, "authentication") == {"ML-DSA-65", "ECDSA-P384"}


@TESTSSL_FORMS
def test_a_whole_testssl_scan_can_show_that_key_exchange_is_ready(form):
    site = systems(form(ONLY_HYBRID))["shop.example:443"]
    assert (used(site), status(site)) == ({HYBRID}, "hybrid")
    assert status(site, "authentication") == "unknown"


@TESTSSL_FORMS
@pytest.mark.parametrize("missing", [name for name in ONLY_HYBRID if name != "TLS1_3"])
def test_a_testssl_scan_that_lacks_any_finding_is_not_ready(form, missing):
    findings = {name: text for name, text in ONLY_HYBRID.items() if name != missing}
    assert status(systems(form(findings))["shop.example:443"]) == "unknown"


@TESTSSL_FORMS
@pytest.mark.parametrize(
    ("more", "algorithms", "expected"),
    [
        ({"FS_ECDHE_curves": "prime256v1 X25519"}, {HYBRID, "ECDH-P256", "X25519"}, "vulnerable"),
        ({"PFS_ECDHE_curves": "X25519"}, {HYBRID, "X25519"}, "vulnerable"),
        ({"DH_groups": "RFC3526/Oakley Group 14 (2048 bits)"}, {HYBRID, "DH-2048"}, "vulnerable"),
        ({"TLS1_2": "offered", "cipherorder_TLSv1_2": "AES256-SHA"}, {HYBRID, "RSA"}, "vulnerable"),
        ({"SSLv2": "vulnerable with 2 ciphers"}, {HYBRID, "RSA"}, "vulnerable"),
        ({"cipher_x35": "x35  AES256-SHA  RSA  AES  256  not a/v"}, {HYBRID}, "hybrid"),
        ({"TLS1_2": "offered"}, {HYBRID}, "unknown"),
        ({"TLS1_2": "couldn't be tested, socket problem"}, {HYBRID}, "unknown"),
        ({"FS_KEMs": "No KEMs offered"}, set(), "unknown"),
        ({"scanProblem": "repeated TCP connect problems, giving up"}, {HYBRID}, "unknown"),
        ({"scanTime": "Scan interrupted"}, {HYBRID}, "unknown"),
    ],
)
def test_what_testssl_finds_beside_a_hybrid_decides(form, more, algorithms, expected):
    site = systems(form(ONLY_HYBRID | more))["shop.example:443"]
    assert (used(site), status(site)) == (algorithms, expected)


@pytest.mark.parametrize("form", [flat_json, pretty_json])
def test_json_that_a_killed_testssl_left_open_is_read_and_is_not_ready(form):
    text = form(ONLY_HYBRID)
    site = systems(text[: text.rindex("]")])["shop.example:443"]
    assert (used(site), status(site)) == ({HYBRID}, "unknown")


def test_testssls_csv_is_read_after_a_spreadsheet_has_changed_its_form():
    rows = list(csv.reader(io.StringIO(as_csv(ONLY_HYBRID))))
    text = "".join(" ; ".join(reversed(row)) + "\n" for row in rows).replace("443", "443.0")
    assert systems(text) == systems(as_csv(ONLY_HYBRID))


@pytest.mark.parametrize("name", FIXTURES)
def test_no_break_spaces_from_a_web_page_change_nothing(name):
    assert systems(fixture(name).replace(" ", "\u00a0")) == systems(fixture(name))


def test_every_address_of_a_name_counts():
    other = "shop.example/192.0.2.8"
    dead = flat_json(ONLY_HYBRID) + flat_json({"scanProblem": "Can't connect"}, other)
    old = flat_json(ONLY_HYBRID | {"FS_ECDHE_curves": "X25519"}, other) + flat_json(ONLY_HYBRID)
    assert [status(systems(text)["shop.example:443"]) for text in (dead, old)] == [
        "unknown",
        "vulnerable",
    ]


def test_testssls_log_is_read_with_its_wrapped_lists_and_its_failures():
    found = systems(fixture("testssl.log"))
    site = found["shop.example:443"]
    assert {a.name: a.algorithms for a in site.assets if a.role == "key_exchange"} == {
        "TLS 1.3 groups accepted": [HYBRID],
        "TLS 1.2 key exchanges accepted": ["RSA"],
        "TLS (version not stated) key exchanges accepted": ["ECDH-P256", "X25519"],
    }
    assert [a.algorithms for a in site.assets if a.certificate] == [
        ["RSA-2048", "RSA"],
        ["ECDSA-P256", "ECDSA"],
    ]
    assert "Can't connect" in cause(found["old.example:443"])


@pytest.mark.parametrize("name", ["ssh-audit.json", "ssh-audit.txt"])
def test_ssh_audit_gives_each_target_its_algorithms_or_its_failure(name):
    found = systems(fixture(name))
    assert found.keys() == {"git.example:22", "[2001:db8::9]:2222"}
    assert status(found["git.example:22"]) == "hybrid"
    assert used(found["git.example:22"], "authentication") == {"RSA-3072", "Ed25519", "RSA-4096"}
    assert "timed out" in cause(found["[2001:db8::9]:2222"])


@pytest.mark.parametrize("name", ["ssh-audit.json", "ssh-audit.txt"])
def test_a_server_that_also_speaks_ssh_1_is_vulnerable(name):
    text = fixture(name).replace("SSH-2.0", "SSH-1.99")
    assert status(systems(text)["git.example:22"]) == "vulnerable"


def test_coloured_text_after_ssh_audits_json_is_the_cause():
    audit = {"banner": {"raw": "", "software": None}, "target": "2001:db8::9:22"}
    text = json.dumps(audit) + "\n\x1b[0;31m[exception] did not receive banner.\x1b[0m\n"
    [(name, system)] = systems(text).items()
    assert name == "[2001:db8::9]:22" and "did not receive banner" in cause(system)


@pytest.mark.parametrize("dropped", ["(gen) compression", "(enc)"])
def test_ssh_audits_text_is_not_ready_if_it_is_filtered_or_cut(dropped):
    lines = [line for line in fixture("ssh-audit.txt").split("\n") if dropped not in line]
    assert status(systems("\n".join(lines))["git.example:22"]) == "unknown"


def test_an_audit_that_names_no_host_takes_the_files_name_or_the_given_one():
    text = fixture("ssh-audit.txt").replace("(gen) target: Git.Example", "").partition("---")[0]
    assert list(systems(text, "git.txt")) == ["git.txt (host 1)"]
    assert [each.name for each in read("git.txt", text.encode(), "Git").systems] == ["Git"]


@pytest.mark.parametrize("form", [zeek_table, zeek_json])
def test_zeek_shows_what_was_used_and_never_that_a_server_is_ready(form):
    found = systems(form(ZEEK_ROWS))
    assert {name: (used(each), status(each)) for name, each in found.items()} == {
        "shop.example:443": ({HYBRID, "RSA"}, "vulnerable"),
        "[2001:db8::7]:8443": ({HYBRID}, "unknown"),
        "192.0.2.6:443": ({"TLS group 0xfe4c"}, "unknown"),
        "old.example:443": (set(), "unknown"),
    }
    assert "protocol_version" in cause(found["old.example:443"])


def test_zeek_logs_add_up_so_that_a_quiet_one_hides_nothing():
    def log(group):
        row = f"192.0.2.7 443 TLSv13 TLS_AES_128_GCM_SHA256 {group} - -"
        return read("ssl.log", zeek_table([row]).encode())

    [together] = merge([], [log("x25519"), log(HYBRID)])
    [later] = merge([together], [log(HYBRID)])
    assert used(together) == used(later) == {"X25519", HYBRID}
    assert later.assets == together.assets
    [cleared] = merge([together], [log(HYBRID)], replace_assets=True)
    assert used(cleared) == {HYBRID}


def test_joined_zeek_logs_are_each_read_by_their_own_header():
    later = zeek_table(["x25519 443 192.0.2.6"], ["curve", "id.resp_p", "id.resp_h"])
    assert "X25519" in used(systems(zeek_table(ZEEK_ROWS) + later)["192.0.2.6:443"])


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("# Nmap 7.95 scan initiated\nHost: 192.0.2.7 (a.example)\tStatus: Up\n", "-oX"),
        ("# Nmap 7.95 scan initiated today as: nmap a.example\n", "--script ssl-enum-ciphers"),
        ("443/tcp open https\n| ssl-enum-ciphers:\n|   TLSv1.2:\n", "Nmap scan report for"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>\n<nmaprun>&b;</nmaprun>', "defines entities"),
        ("<nmaprun>" + "<a>" * 100, "nested too deeply"),
        ("<nmaprun><host></nmaprun>", "not valid XML"),
        ('{"server_scan_results": []}', "sslyze's output is not read; scan"),
        (" SCAN RESULTS FOR A.EXAMPLE:443\n Name, System\n", "sslyze's output is not read; scan"),
        ("Testing SSL server a.example on port 443\n", "sslscan's output is not read; scan"),
        ("<!DOCTYPE html>\n<!-- This file was created with testssl.sh. -->", "--jsonfile"),
        (" SSLv2      not offered (OK)\n", "names no endpoint"),
        ('{"host": "a", "policy": "b", "passed": true}', "without -P"),
        ("(gen) client IP: 192.0.2.7\n(kex) curve25519-sha256\n", "audit of a client"),
        ('{"kex": "curve25519-sha256", "key": [], "enc": []}', "list"),
        (zeek_table(["192.0.2.7 22 2"], ["id.resp_h", "id.resp_p", "version"]), "give ssl.log"),
        (zeek_table([*ZEEK_ROWS, "192.0.2.7 443"]), "line 8 has 3 fields"),
        (zeek_json(ZEEK_ROWS) + '{"id.resp_h": ', "line 6, column 15"),
        (
            flat_json(ONLY_HYBRID | {"FS_TLS13_sig_algs": " ".join(map(str, range(101)))}),
            "limited to 100 signature schemes",
        ),
        ("1798794000.000000\tCabcdefghijklmno\t192.0.2.7\n", "without its #fields line"),
    ],
)
def test_a_form_that_is_not_read_says_what_to_give(text, advice):
    with pytest.raises(InputError, match=advice):
        systems(text)


def test_a_sheet_with_a_scan_pasted_into_a_cell_is_still_a_sheet():
    text = 'Name,Key exchange,Notes\nShop,X25519,"Seen in:\nNmap scan report for shop.example"\n'
    assert list(systems(text)) == ["Shop"]


@pytest.mark.parametrize("name", FIXTURES)
def test_neither_the_files_name_nor_a_windows_shell_changes_the_result(name):
    saved = fixture(name).replace("\n", "\r\n").encode("utf-16")
    for file_name in ("scan.csv", "scan.json"):
        assert read(file_name, saved).systems == list(systems(fixture(name)).values())


@pytest.mark.parametrize("name", FIXTURES)
def test_output_cut_anywhere_never_makes_more_ready_than_the_whole(name):
    def ready(text):
        return {
            (each.name, role)
            for each in systems(text).values()
            for role in ("key_exchange", "authentication")
            if status(each, role) in ("hybrid", "safe")
        }

    text, results = fixture(name), []
    for end in range(1, len(text), 3):
        try:
            results.append(ready(text[:end]))
        except InputError:
            continue
    assert results and set().union(*results) <= ready(text)


@pytest.mark.parametrize("start", ["(gen) x", "Starting Nmap 7\n", "## Scan started as: \n", "<"])
@pytest.mark.parametrize("filler", [" ", "\n", "[", "| ", "x1 ", "[exception] "])
def test_a_long_run_of_one_token_is_read_or_refused_quickly(start, filler):
    began = time.process_time()
    with suppress(InputError):
        systems(start + filler * 100_000)
    assert time.process_time() - began < 5


def test_the_command_reads_a_scan_and_fails_on_it():
    done = pqlab("readiness", OUTPUT / "nmap.xml", "--fail-on", "vulnerable")
    assert done.returncode == 1
    assert "--fail-on vulnerable: shop.example:22 and shop.example:443" in done.stderr


def test_the_dashboards_import_reads_a_scan(api):  # noqa: F811
    files = [as_file(name, fixture(name)) for name in ("nmap.xml", "testssl.log")]
    changes = api.post("/readiness/imports", json={"files": files}).raise_for_status().json()
    names = [each["name"] for each in changes["changes"]]
    assert names.count("shop.example:443") == 1 and "old.example:443" in names


@pytest.mark.parametrize("form", ["xml", "txt"])
def test_real_output_of_nmap(form):
    tls, ssh = (systems(sample(f"nmap-7.93-{kind}.{form}")) for kind in ("tls", "ssh"))
    assert used(tls["localhost:47431"]) == {"ECDH-P256", "DH-2048", "RSA-2048"}
    # This server also takes X25519MLKEM768, and the next takes nothing else.
    assert used(tls["localhost:47433"]) == {"X25519"} and not is_settled(tls["localhost:47433"])
    assert "only post-quantum" in cause(tls["localhost:47432"])
    assert [status(each) for each in ssh.values()] == ["vulnerable", "hybrid"]


@pytest.mark.parametrize("form", ["json", "csv", "log"])
def test_real_output_of_testssl(form):
    site = systems(sample(f"testssl-3.0.8.{form}"))["127.0.0.1:47431"]
    assert used(site) >= {"RSA", "X25519", "X448", "ECDH-P521", "DH-3072"}
    assert {identify(name).family for name in used(site, "authentication")} == {"RSA", "ECDSA"}
    assert not is_settled(site)


@pytest.mark.parametrize("form", ["mass.json", "mass-pretty.json", "mass-screen.txt"])
def test_real_output_of_testssl_on_several_hosts(form):
    found = systems(sample(f"testssl-3.0.8-{form}"))
    assert list(found) == ["127.0.0.1:47433", "127.0.0.1:47435"]
    assert "Can't connect" in cause(found["127.0.0.1:47435"])


@pytest.mark.parametrize("form", ["json", "txt"])
def test_real_output_of_ssh_audit(form):
    found = systems(sample(f"ssh-audit-3.9.0-multi.{form}"))
    assert [status(each) for each in found.values()] == ["unknown"] * 2 + ["hybrid", "vulnerable"]
    assert used(found["127.0.0.1:47422"], "authentication") == {"RSA-3072", "Ed25519", "ECDSA-P256"}


def test_a_real_log_of_zeek():
    assert {name: used(each) for name, each in systems(sample("zeek-tls13.log")).items()} == {
        "tls13.crypto.mozilla.org:443": set(),
        "138.68.41.77:443": {"X25519", "ECDH-P384"},
        "64.233.185.139:443": {"ECDH-P256"},
    }
