"""The columns of a spreadsheet: their usual headings, and how each one's cells are read."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from pqlab_core.readiness.inventory import COLUMN_KEYS
from pqlab_core.readiness.sanitising import folded
from pqlab_core.readiness.uses import USES


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    title: str
    kind: Literal["text", "number", "count", "date", "choice"]
    meaning: str
    aliases: str = ""
    # Each value with its other spellings, or each unit with its size in the column's own.
    choices: dict[str, str] = field(default_factory=dict)
    units: dict[str, float] = field(default_factory=dict)
    # Words that suggest it in a heading that is no alias. The cells must then bear that out.
    hint: str = ""
    is_stored: bool = True

    @property
    def holds_algorithms(self) -> bool:
        return self.name in COLUMN_KEYS

    @property
    def repeats(self) -> bool:
        """Whether a table may have several."""
        return self.holds_algorithms or self.name in ("key_size", "notes") or not self.is_stored

    @property
    def longest(self) -> int:
        return 32_767 if self.holds_algorithms else 2000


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
_YES_OR_NO = {"yes": "y, true, 1", "no": "n, false, 0"}
_ROLES = {
    "key_exchange": "kex, kem, key agreement, key establishment, key encipherment, key transport, "
    "key encapsulation, key wrap, key wrapping, encryption, encrypt, decrypt",
    "authentication": "auth, signature, signatures, digital signature, signing, sign, verify",
    "other": "",
}

# fmt: off
COLUMNS = [
    Column("name", "Name", "text", "The system. Nothing else is required.",
           "system, system name, application, service, host, hostname"),
    Column("owner", "Owner", "text", "Who is responsible for it.",
           "team, system owner, responsible", hint="owner|poc name|point of contact"),
    Column("use", "Use", "choice", "What its cryptography is for.", "use case", _USES,
           hint="use|usage|purpose|protocol"),
    Column("key_exchange", "Key exchange", "text", "Algorithms in use, with commas between them.",
           "kex, kem, key establishment, key agreement, key exchange algorithm",
           hint="key (?:exchange|establishment|agreement|encapsulation)|kex|kems?|groups?"),
    Column("authentication", "Authentication", "text", "Signature algorithms in use.",
           "auth, sig, signature, signatures, signature algorithm, authentication algorithm",
           hint="sig|signatures?|signing|auth|authentication|host keys?"),
    Column("software", "Software", "text", "What it runs, such as nginx 1.28 on OpenSSL 3.5.",
           "software version, server software, stack, tls stack, tls library"),
    Column("mutual", "Mutual", "choice", "Whether its clients send certificates too.",
           "mutual tls, mtls, mutual authentication, client certificates", _YES_OR_NO),
    Column("resumption_share", "Resumption share", "number",
           "The share of handshakes that resume a session, as 40% or 0.4.",
           "resumption, resumption rate, session resumption", units={"%": 0.01}),
    Column("exposure", "Exposure", "choice", "Who can record its traffic.", "", _EXPOSURES,
           hint="exposure|network zone"),
    Column("criticality", "Criticality", "choice", "High brings a policy's earlier dates.",
           "", _LEVELS, hint="criticality|priority|business impact|fips 199"),
    Column("secrecy_years", "Secrecy (years)", "number", "How long its data must stay secret.",
           "secrecy, data lifetime, data lifetime years, shelf life, shelf life years, "
           "confidentiality years, data secrecy years, retention years", units=_YEARS,
           hint="(?:secrecy|data life|lifetime|shelf life|retention).* (?:years?|yrs)"),
    Column("migration_years", "Migration (years)", "number", "How long migrating it will take.",
           "migration time, migration time years, time to migrate, time to migrate years",
           units=_YEARS, hint="migration (?:effort|duration) (?:in )?years"),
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
    Column("daily_handshakes", "Daily handshakes", "count", "The total for all its devices.",
           "handshakes per day"),
    Column("peak_handshakes", "Peak handshakes per second", "number",
           "The rate at its busiest time.", "peak handshakes/s, peak rate", units={"/s": 1}),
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
    Column("price_per_gb", "Price per GB", "number", "What a GB of data costs on its link."),
    Column("price_per_core_month", "Price per core-month", "number",
           "What one server core costs a month."),
    Column("currency", "Currency", "text", "The currency of both prices, such as EUR."),
    Column("notes", "Notes", "text", "Anything else.", "note, comment, comments, description",
           hint="notes?|comments?|remarks?"),
]
ASSET_COLUMNS = [
    Column("asset", "Asset", "text", "Names one asset, where a system has a row for each.",
           "asset name, component"),
    Column("algorithms", "Algorithms", "text", "Algorithms in any role.",
           "algorithm, algo, crypto, cryptography, cipher suite, cipher suites, current algorithm",
           hint="algorithms?|algos?|ciphers?|ciphersuites?|encryption|crypto|cryptograph\\w+"
           "|public keys?|key types?"),
    Column("key_size", "Key size", "text", "The size or curve, if the algorithm lacks it.",
           "key length, key bits, bits, key size bits, curve, parameter set",
           hint="key (?:size|length|bits|strength)|length of .*keys?|keysize|modulus|curves?"),
    Column("role", "Role", "choice", "What the row's algorithms do. Blank means either role.", "",
           _ROLES, hint="use|usage|purpose|function|primitive|service"),
    Column("incomplete", "Incomplete", "choice", "Yes, if it uses more than the row lists.", "",
           _YES_OR_NO),
]
OTHER = Column("other", "Not needed", "text",
               "Not stored. A vulnerable algorithm in it still counts.", is_stored=False)
PLANNED = Column("planned", "Planned algorithms", "text",
                 "They never make a system look better.", is_stored=False)
IGNORE = Column("ignore", "Ignore", "text", "Not read, even if it names algorithms.",
                is_stored=False)
# An export carries the assets of other files in these: a CSV file all of a system's in one row,
# and a workbook each in its own.
ASSETS_JSON = Column("assets_json", "Assets (JSON)", "text", "", is_stored=False)
DETAILS_JSON = Column("details_json", "Details (JSON)", "text", "", is_stored=False)
# fmt: on

# What the export adds to the inventory. Reading an export back passes over these.
RESULT_PREFIX = "Result: "
GUIDE_HEADER = ("Column", "Meaning", "Choices")

# What a user may map a column to.
TARGETS = (*COLUMNS, *ASSET_COLUMNS, PLANNED, OTHER, IGNORE)
BY_NAME = {column.name: column for column in TARGETS}
_BY_HEADING = {
    folded(heading): column
    for column in (*COLUMNS, *ASSET_COLUMNS)
    for heading in (column.name, column.title, *column.aliases.split(","))
    if heading
}
_HINTS = [(re.compile(rf"\b(?:{each.hint})\b"), each) for each in TARGETS if each.hint]
# The likeliest first.
_NAMING = [
    re.compile(rf"\b(?:{pattern})\b")
    for pattern in (
        "systems?",
        "applications?|app|service|product|workload",
        "assets?|component",
        "common name|cn|subject|host|hostname|fqdn|domain|endpoint|site|device|resource|name",
        "url|server|target|address|ip|certificate|file",
    )
]
_NOT_NAMING = re.compile(
    r"\b(?:owner|poc|contact|vendor|issuer|operating|types?|status|email|version|count|notes?|date"
    r"|description|algorithms?|cipher|priority|criticality|needs|provided|cores|machine|size"
    r"|categor\w+|classification|impact|level|risk)\b"
)


def find_column(heading: object) -> Column | None:
    is_word = isinstance(heading, str) and len(heading) <= 80 and not heading[:1].isdigit()
    return _find_column(heading) if is_word else None


@lru_cache(maxsize=4096)
def _find_column(heading: str) -> Column | None:
    return _BY_HEADING.get(folded(heading))


def find_target(name: str) -> Column | None:
    """By its name, its title or an alias."""
    unstored = (each for each in TARGETS if folded(name) in (each.name, folded(each.title)))
    return find_column(name) or next(unstored, None)


def words(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|[\W_]+", " ", heading)
    return " ".join(spaced.casefold().split())


def hinted_columns(heading: str) -> list[Column]:
    spaced = words(heading)
    return [column for pattern, column in _HINTS if pattern.search(spaced)]


def naming_rank(heading: str) -> float | None:
    """Of the columns that could name the systems, the lowest does."""
    spaced, known = words(heading), find_column(heading)
    if known is BY_NAME["name"]:
        return -3 if spaced.startswith("system") else -2 if spaced == "name" else -1
    if known is BY_NAME["asset"]:
        return 1.5
    if _NOT_NAMING.search(spaced):
        return None
    rank = next((at for at, pattern in enumerate(_NAMING) if pattern.search(spaced)), None)
    if re.search(r"\b(?:id|identifier)\b", spaced) and "name" not in spaced:
        return len(_NAMING) + (len(_NAMING) if rank is None else rank)
    return rank
