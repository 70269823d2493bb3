"""The columns of a spreadsheet: their usual headings, and how each one's cells are read."""

from dataclasses import dataclass, field
from typing import Literal

from pqlab_core.readiness.text import folded
from pqlab_core.readiness.uses import USES


@dataclass(frozen=True)
class Column:
    name: str
    title: str
    kind: Literal["text", "number", "count", "date", "choice"]
    meaning: str
    aliases: str = ""
    # Each value with its other spellings, or each unit with its size in the column's own.
    choices: dict[str, str] = field(default_factory=dict)
    units: dict[str, float] = field(default_factory=dict)


_YEARS = dict.fromkeys(("y", "yr", "yrs", "year", "years"), 1.0) | dict.fromkeys(
    ("mo", "month", "months"), 1 / 12
)
_LEVELS = {"high": "critical, very high", "medium": "med, moderate", "low": ""}
_USES = {str(name): ", ".join((use.title, *use.aliases)) for name, use in USES.items()}
_EXPOSURES = {
    "internet": "public, external, internet-facing",
    "partner": "partners, third party",
    "internal": "private, intranet",
    "isolated": "air-gapped, offline",
}
_VENDOR = {
    "ready": "yes, y, true, available, supported",
    "planned": "roadmap, promised, in progress",
    "none": "no, n, false, not ready, no plan, unsupported",
}

# fmt: off
COLUMNS = [
    Column("name", "Name", "text", "The system. Nothing else is required.",
           "system, system name, application, service, host, hostname"),
    Column("owner", "Owner", "text", "Who answers for it.", "team, system owner, responsible"),
    Column("use", "Use", "choice", "What its cryptography is for.", "use case, usage", _USES),
    Column("key_exchange", "Key exchange", "text", "Algorithms in use, with commas between them.",
           "kex, kem, key establishment, key agreement, key exchange algorithm"),
    Column("authentication", "Authentication", "text", "Signature algorithms in use.",
           "auth, sig, signature, signatures, signature algorithm, authentication algorithm"),
    Column("exposure", "Exposure", "choice", "Who can record its traffic.", "", _EXPOSURES),
    Column("criticality", "Criticality", "choice", "High brings a policy's earlier dates.",
           "priority", _LEVELS),
    Column("secrecy_years", "Secrecy (years)", "number", "How long its data must stay secret.",
           "secrecy, data lifetime, data lifetime years, shelf life, shelf life years, "
           "confidentiality years, data secrecy years, retention years", units=_YEARS),
    Column("migration_years", "Migration (years)", "number", "How long migrating it will take.",
           "migration time, migration time years, time to migrate, time to migrate years",
           units=_YEARS),
    Column("vendor_readiness", "Vendor readiness", "choice", "Whether its vendor has support.",
           "vendor ready, vendor status", _VENDOR),
    Column("vendor_date", "Vendor date", "date", "When support is promised, as 2028-06-30.",
           "vendor ready date, vendor ready by, vendor eta"),
    Column("crypto_agility", "Crypto agility", "choice",
           "A change takes a setting (high), a release (medium) or hardware (low).", "agility",
           _LEVELS),
    Column("client_machine", "Client machine", "text", "The machine that stands for its clients.",
           "client"),
    Column("server_machine", "Server machine", "text", "The machine that stands for its servers.",
           "server"),
    Column("link", "Link", "text", "The link profile between the two.", "link profile"),
    Column("devices", "Devices", "count", "How many clients it has.", "device count"),
    Column("daily_handshakes", "Daily handshakes", "count", "Of all its devices together.",
           "handshakes per day"),
    Column("peak_handshakes", "Peak handshakes per second", "number", "At its busiest.",
           "peak handshakes/s, peak rate", units={"/s": 1}),
    Column("server_cores", "Server cores", "number", "Cores that are free for handshakes.",
           "cores"),
    Column("latency_budget_ms", "Latency budget (ms)", "number",
           "The most that migration may add to a handshake's p95.", "latency budget",
           units={"ms": 1, "s": 1000}),
    Column("bytes_budget", "Bytes budget", "count",
           "The most that migration may add to a handshake, both ways together.", "byte budget",
           units={"b": 1, "bytes": 1, "kb": 1000, "kib": 1024}),
    Column("energy_budget_mj", "Energy budget (mJ)", "number",
           "The most that migration may add to a handshake on the client.", "energy budget",
           units={"mj": 1, "j": 1000}),
    Column("price_per_gb", "Price per GB", "number", "Of data on its link, in your currency."),
    Column("price_per_core_month", "Price per core-month", "number", "Of one server core."),
    Column("notes", "Notes", "text", "Anything else.", "note, comment, comments, description"),
]
ASSET_COLUMNS = [
    Column("asset", "Asset", "text", "Names one asset, where a system has a row for each.",
           "asset name, component"),
    Column("algorithms", "Algorithms", "text", "Algorithms in any role.",
           "algorithm, algo, crypto, cryptography, cipher suite, cipher suites, current algorithm"),
    Column("key_size", "Key size", "text", "The size or curve, if the algorithm lacks it.",
           "key length, key bits, bits, key size bits, curve, parameter set"),
]
# fmt: on

# What the export adds to the inventory. Reading an export back passes over these.
RESULT_PREFIX = "Result: "

BY_NAME = {column.name: column for column in (*COLUMNS, *ASSET_COLUMNS)}
_BY_HEADING = {
    folded(heading): column
    for column in BY_NAME.values()
    for heading in (column.name, column.title, *column.aliases.split(","))
    if heading
}


def find_column(heading: object) -> Column | None:
    return _BY_HEADING.get(folded(heading[:80])) if isinstance(heading, str) else None
