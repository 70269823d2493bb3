"""Reads the output of nmap, testssl.sh, ssh-audit and Zeek, told apart by its content."""

import re
from collections.abc import Callable

from pqlab_core.errors import InputError
from pqlab_core.readiness.inventory import ParsedInventory
from pqlab_core.readiness.readers.endpoints import inventory_of
from pqlab_core.readiness.readers.scanners import nmap, ssh_audit, testssl, zeek
from pqlab_core.readiness.readers.scanners.scan import Scan

# A verbose scan prints its progress before the first result.
_RECOGNISED_WITHIN = 300_000
_COLOUR = re.compile(r"\x1b(?:\[[\d;]{0,30}[A-Za-z]|\(B)")
_SCAN_INSTEAD = "scan the same hosts with `pqlab scan`, or give testssl.sh's JSON"
_ZEEK_SERVER = r"id[._]resp_h"

# A string in place of a reader says why the form is refused.
Reader = Callable[[Scan, str], None] | str

# The scanner, the keys that its JSON always has, and the reader.
_JSON_FORMS: list[tuple[str, list[str], Reader]] = [
    ("testssl.sh", ["scanResult"], testssl.read_pretty_json),
    ("testssl.sh", ["id", "ip", "severity", "finding"], testssl.read_flat_json),
    ("ssh-audit", ["banner", "raw", "software"], ssh_audit.read_json),
    ("ssh-audit", ["kex", "key", "enc"], ssh_audit.read_json),
    ("ssh-audit", ["host", "policy", "passed"], ssh_audit.POLICY_AUDIT),
    ("Zeek", [_ZEEK_SERVER], zeek.read_json),
    ("sslyze", ["server_scan_results"], f"sslyze's output is not read; {_SCAN_INSTEAD}"),
]
# The scanner, how one of its lines starts, and the reader.
_TEXT_FORMS: list[tuple[str, str, Reader]] = [
    ("nmap", r"(?:<\?xml[^\n]{0,1000}?)?<nmaprun\b", nmap.read_xml),
    ("nmap", r"Host: \S+ \(\S*\)\s+(?:Status|Ports):", nmap.GREPPABLE),
    ("nmap", r"Nmap scan report for |# Nmap \S+ scan initiated|Starting Nmap \d", nmap.read_text),
    ("nmap", r"\|[ _]{1,3}(?:ssl-enum-ciphers|ssh2-enum-algos|ssl-cert):", nmap.read_text),
    ("testssl.sh", testssl.CSV_HEADER, testssl.read_csv),
    ("testssl.sh", r"Start \d{4}-[\d: -]{14} +-->> |## Scan started as: ", testssl.read_log),
    ("testssl.sh", r"testssl(?:\.sh)? +(?:version )?\d\S* from |SSLv2 +not off", testssl.read_log),
    ("ssh-audit", r"\[?\[exception\] [^\n]{0,500}, ?\{|\[\[exception\] ", ssh_audit.read_json),
    ("ssh-audit", r"\((?:gen|kex|key)\) \S|\[exception\] ", ssh_audit.read_text),
    ("ssh-audit", r"Host: +\S+\nPolicy: ", ssh_audit.POLICY_AUDIT),
    ("Zeek", r'#fields\s|#separator |"?ts"?[\t,;][^\n]{0,200}' + _ZEEK_SERVER, zeek.read_table),
    ("Zeek", r"\d{9,10}\.\d{6}\tC\w{10,20}\t", zeek.NO_HEADER),
    (
        "sslyze",
        r"CHECKING (?:CONNECTIVITY TO SERVER|HOST)\(S\)|SCAN RESULTS FOR \S+:\d",
        f"sslyze's output is not read; {_SCAN_INSTEAD}",
    ),
    (
        "sslscan",
        r'Testing SSL server \S+ on port \d|<document title="SSLScan',
        f"sslscan's output is not read; {_SCAN_INSTEAD}",
    ),
]


def read_scan(source: str, text: str, system: str | None) -> ParsedInventory | None:
    """None if the text is not a scanner's output."""
    form = _form(_plain(text[:_RECOGNISED_WITHIN]))
    if form is None:
        return None
    scanner, reader = form
    if isinstance(reader, str):
        raise InputError(reader)
    scan = Scan(source)
    reader(scan, _plain(text))
    if not scan.sightings:
        raise InputError(" ".join([f"this output of {scanner} names no endpoint.", *scan.notes]))
    inventory = inventory_of(source, scanner, scan.sightings, system)
    if scanner == "Zeek":
        zeek.make_additive(inventory)
    inventory.notes[:0] = scan.notes
    return inventory


def _plain(text: str) -> str:
    """Without a terminal's colours, or the no-break spaces of a web page."""
    return re.sub("[\u00a0\u202f]", " ", _COLOUR.sub("", text))


def _form(start: str) -> tuple[str, Reader] | None:
    if re.match(r"\s*+(?:(?://|# )[^\n]*+\s*+)?(?:\[\s*+)?\{", start):
        if '"bomFormat"' in start:
            return None
        for scanner, keys, reader in _JSON_FORMS:
            if all(re.search(rf'"{key}"\s*:', start, re.IGNORECASE) for key in keys):
                return scanner, reader
    if re.match(r"\s*<(?:\?xml[^>]*>\s*<)?(?:!doctype html|html)", start, re.IGNORECASE):
        is_testssl = "created with testssl.sh" in start
        return ("testssl.sh", testssl.HTML) if is_testssl else None
    for scanner, line, reader in _TEXT_FORMS:
        found = re.search(rf"^[ \t]*+(?:{line})", start, re.MULTILINE | re.IGNORECASE)
        # A sheet may have a scanner's lines pasted into a quoted cell.
        if found and start.count('"', 0, found.start()) % 2 == 0:
            return scanner, reader
    return None
