"""Reads Zeek's ssl.log, which shows what connections used and never all that a server accepts."""

import csv
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from pqlab_core.endpoints import TLS_1_3
from pqlab_core.errors import InputError
from pqlab_core.readiness.inventory import ParsedInventory
from pqlab_core.readiness.readers.scanners.json_stream import objects_and_messages
from pqlab_core.readiness.readers.scanners.scan import Scan, check_endpoints, endpoint_name
from pqlab_core.readiness.readers.scanners.tls import UNSTATED_VERSION, TlsEvidence, version_named
from pqlab_core.readiness.sanitising import folded, label
from pqlab_core.readiness.wording import counted
from pqlab_core.tls.parameters import GROUPS

NO_HEADER = "this looks like a Zeek log without its #fields line; give ssl.log as Zeek wrote it"
_OTHER_LOG = "this Zeek log has no TLS handshakes; give ssl.log, with its cipher and curve fields"
_PASSIVE = (
    "A passive log shows only what connections negotiated, so its findings are added to those of "
    "earlier logs. It may also name outside servers that your clients visit."
)
_UNSET = ("", "-", "(empty)")
_UNNAMED = re.compile(r"unknown-(\d{1,5})")
_DTLS = {"DTLSv10": "DTLS 1.0", "DTLSv12": "DTLS 1.2", "DTLSv13": "DTLS 1.3"}

# The fields of one connection, under folded names.
Row = dict[str, Any]


def read_json(scan: Scan, text: str) -> None:
    _read(scan, _json_rows(text))


def read_table(scan: Scan, text: str) -> None:
    _read(scan, _table_rows(text))


def make_additive(inventory: ParsedInventory) -> None:
    """A quiet log does not show that a server has dropped anything, so it must replace nothing.

    An asset replaces one of the same key, so each key gets a digest of its algorithms.
    """
    inventory.replaces = []
    for system in inventory.systems:
        for asset in system.assets:
            digest = zlib.crc32(",".join(sorted(asset.algorithms)).encode())
            asset.key = f"{str(asset.key)[:190]}/{digest:08x}"


def _json_rows(text: str) -> Iterator[Row]:
    for entry in objects_and_messages(text):
        if isinstance(entry, str):
            raise InputError(f"there is text between the connections: {label(entry, 60)}")
        yield entry


def _table_rows(text: str) -> Iterator[Row]:
    """Logs that were joined each have a header, and its fields may differ."""
    names: list[str] = []
    delimiter = "\t"
    for number, line in enumerate(io.StringIO(text), 1):
        line = line.strip(" \n")
        if header := re.match(r'(?i)#fields(.)|"?ts"?([\t,;])', line):
            delimiter = header[1] or header[2]
            names = [
                folded(name) for name in line.removeprefix(f"#fields{delimiter}").split(delimiter)
            ]
        elif line.strip(f"{delimiter} ") and not line.startswith("#"):
            if not names:
                raise InputError(NO_HEADER)
            cells = _cells(line, delimiter)
            if len(cells) < len(names) or any(cells[len(names) :]):
                raise InputError(
                    f"line {number} has {counted(len(cells), 'field')}, and its header has "
                    f"{len(names)}; if the log was still being written, remove the line"
                )
            yield dict(zip(names, cells, strict=False))


def _cells(line: str, delimiter: str) -> list[str]:
    """Zeek escapes and never quotes, but a spreadsheet that saved its log does."""
    if delimiter == " ":
        raise InputError("the log's tabs have become spaces; give ssl.log as Zeek wrote it")
    if delimiter == "\t":
        return [cell.strip('"') for cell in line.split(delimiter)]
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        raise InputError("a field of the log is too long") from None


def _read(scan: Scan, rows: Iterable[Row]) -> None:
    servers: dict[str, TlsEvidence] = {}
    alerts: dict[str, str] = {}
    others = 0
    for row in rows:
        # JSON leaves out the fields that are unset, as they are when no server answers.
        if not row.keys() & {"curve", "established"} and "TLS_" not in _field(row, "cipher"):
            others += 1
            continue
        host = _field(row, "servername") or _field(row, "idresph")
        endpoint = endpoint_name(host, _field(row, "idrespp"))
        if endpoint not in servers:
            servers[endpoint] = TlsEvidence()
            check_endpoints(len(servers))
        suite, group = _field(row, "cipher"), _field(row, "curve")
        if suite or group:
            _add_handshake(servers[endpoint], _field(row, "version"), suite, group)
        elif alert := _field(row, "lastalert"):
            alerts[endpoint] = f" The last alert was {alert}."
    if others and not servers:
        raise InputError(_OTHER_LOG)
    for endpoint, evidence in servers.items():
        if not evidence.accepted:
            cause = f"Zeek saw no answer to a handshake.{alerts.get(endpoint, '')}"
            scan.add_failure(endpoint, cause)
            continue
        evidence.leave_open("key_exchange", "A passive log shows only the groups that were used.")
        evidence.leave_open("authentication", "Zeek's ssl.log does not describe certificates.")
        scan.add(endpoint, evidence.report())
    if servers:
        scan.notes.append(_PASSIVE)
    if others:
        scan.notes.append(f"Left out {counted(others, 'line')} of other logs than ssl.log.")


def _add_handshake(evidence: TlsEvidence, spelling: str, suite: str, group: str) -> None:
    version = version_named(spelling) or _DTLS.get(spelling, UNSTATED_VERSION)
    if number := _UNNAMED.fullmatch(group):
        group = GROUPS.get(int(number[1]), f"TLS group {int(number[1]):#06x}")
    # The suites of TLS 1.3 name no key exchange, though those of its early drafts seem to.
    if version == TLS_1_3:
        suite = ""
    elif number := _UNNAMED.fullmatch(suite):
        suite = f"TLS suite {int(number[1]):#06x}"
    evidence.accept(version, suite, group)


def _field(row: Row, name: str) -> str:
    value = row.get(name)
    if isinstance(value, list | dict):
        raise InputError(f"a connection has several values for {name}")
    text = "" if value is None else str(value).strip()
    return "" if text in _UNSET else text
