"""Systems and their cryptographic assets. Null means that nobody has said."""

import re
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pqlab_core.errors import InputError
from pqlab_core.model import Request
from pqlab_core.readiness.algorithms import canonical_names, split_list
from pqlab_core.readiness.sanitising import PRIVATE_KEY, one_line
from pqlab_core.readiness.software import OTHER_VPNS, read_software
from pqlab_core.readiness.uses import USES, Protocol, Role, UseName

MAX_ASSETS = 50_000
MAX_SYSTEMS = 20_000
MAX_ALGORITHMS = 100
# The keys of the nameless assets that a sheet's algorithm columns, or the form's fields, stand for.
COLUMN_KEYS = ("key_exchange", "authentication", "algorithms")

AssetKind = Literal["algorithm", "certificate", "key", "protocol"]
Exposure = Literal["internet", "partner", "internal", "isolated"]
Level = Literal["high", "medium", "low"]
VendorReadiness = Literal["ready", "planned", "none"]
StartFact = Literal["secrecy_years", "migration_years"]
START_FACTS: tuple[StartFact, ...] = ("secrecy_years", "migration_years")


def _without_secrets(value: object) -> object:
    if not isinstance(value, str):
        return value
    if PRIVATE_KEY.search(value):
        raise InputError("this holds a private key; remove it")
    return one_line(value)


def currency_code(name: str) -> str:
    """A dollar or a yen sign stays as it is, since several currencies share each."""
    return {"€": "EUR", "EURO": "EUR", "£": "GBP"}.get(name.upper(), name.upper())


Label = Annotated[str, Field(min_length=1, max_length=200), BeforeValidator(_without_secrets)]
Note = Annotated[str, Field(min_length=1, max_length=2000), BeforeValidator(_without_secrets)]
Amount = Annotated[float, Field(ge=0, le=1e12)]
Count = Annotated[int, Field(ge=0, le=10**12)]


class CertificateFacts(Request):
    subject: Label | None = None
    issuer: Label | None = None
    not_after: date | None = None
    public_key_algorithm: Label | None = None
    public_key_oid: Label | None = None
    curve: Label | None = None
    rsa_bits: int | None = None
    signature_algorithm: Label | None = None
    signature_oid: Label | None = None
    alt_public_key_algorithm: Label | None = Field(None, description="A second key, if it has one.")
    alt_public_key_oid: Label | None = None


class Asset(Request):
    name: Label
    kind: AssetKind = "algorithm"
    algorithms: Annotated[list[Label], Field(max_length=MAX_ALGORITHMS)] = Field(
        [], description="Catalog names where there is one; otherwise a family, an OID or as given."
    )
    role: Role | Literal["other"] | None = Field(
        None, description="Decides for algorithms that serve either role, such as RSA. Null: both."
    )
    incomplete: bool = Field(False, description="It uses something that its file does not define.")
    key: Label | None = Field(None, description="Tells it from its system's other assets.")
    source: Label | None = Field(None, description="The file or probe that it last came from.")
    location: Label | None = Field(None, description="Where a scanner found it.")
    certificate: CertificateFacts | None = None

    @model_validator(mode="after")
    def _use_catalog_names(self) -> Self:
        names = canonical_names(self.algorithms, self.role)
        if len(names) > MAX_ALGORITHMS:
            raise InputError(f"an asset is limited to {MAX_ALGORITHMS} algorithms")
        # Assigned past pydantic, which would count the field as given.
        self.__dict__["algorithms"] = names
        return self

    @property
    def column(self) -> str | None:
        stem = str(self.key).partition("#")[0]
        return stem if stem in COLUMN_KEYS else None


def _with_keys(assets: list[Asset]) -> list[Asset]:
    """Exact repeats are dropped, and namesakes are numbered in their order."""
    kept: dict[str, Asset] = {}
    seen: set[tuple[str, tuple[str, ...]]] = set()
    namesakes: dict[str, int] = {}
    for asset in assets:
        stem = key = asset.key or f"{asset.name.casefold()[:170]}/{asset.role or asset.kind}"
        if (stem, tuple(asset.algorithms)) in seen:
            continue
        seen.add((stem, tuple(asset.algorithms)))
        while key in kept:
            namesakes[stem] = namesakes.get(stem, 1) + 1
            key = f"{stem[:190]}#{namesakes[stem]}"
        kept[key] = asset if key == asset.key else asset.model_copy(update={"key": key})
    return list(kept.values())


class SystemFacts(Request):
    name: Label
    owner: Label | None = None
    use: UseName | None = None
    software: Label | None = Field(None, description="Such as nginx 1.28 on OpenSSL 3.5.")
    mutual: bool | None = Field(
        None, description="Clients show certificates too. Null: by its use."
    )
    resumption_share: float | None = Field(
        None, ge=0, le=1, description="Of its handshakes, the share that resume a session."
    )
    exposure: Exposure | None = Field(None, description="Who can reach or record its traffic.")
    criticality: Level | None = Field(None, description="High brings a policy's earlier dates.")
    secrecy_years: float | None = Field(
        None, ge=0, le=200, description="How long its data must stay secret."
    )
    migration_years: float | None = Field(
        None, ge=0, le=50, description="How long the rest of its migration will take."
    )
    lower_bounds: list[StartFact] = Field(
        [], max_length=2, description="Those of the two that are only a minimum, such as 10+."
    )
    vendor_readiness: VendorReadiness | None = None
    vendor_date: date | None = Field(
        None, ge=date(2000, 1, 1), le=date(2100, 1, 1), description="When support is promised."
    )
    crypto_agility: Level | None = Field(
        None, description="A change takes a setting (high), a release (medium) or hardware (low)."
    )
    client_machine: Label | None = Field(None, description="The machine that stands for clients.")
    server_machine: Label | None = Field(None, description="The machine that stands for servers.")
    link: Label | None = Field(None, description="A link profile, such as lte or satellite.")
    devices: Count | None = None
    daily_handshakes: Count | None = Field(None, description="Of all its devices together.")
    peak_handshakes: Amount | None = Field(None, description="Per second.")
    server_cores: float | None = Field(None, gt=0, le=1e9, description="Free for handshakes.")
    latency_budget_ms: Amount | None = Field(
        None, description="The most that migration may add to a handshake's p95."
    )
    bytes_budget: Count | None = Field(
        None, description="The most that migration may add to a handshake, both ways together."
    )
    energy_budget_mj: Amount | None = Field(
        None, description="The most that migration may add to a handshake on the client."
    )
    price_per_gb: Amount | None = Field(None, description="Of data on this system's link.")
    price_per_core_month: Amount | None = Field(None, description="Of one server core.")
    currency: Annotated[Label, AfterValidator(currency_code)] | None = Field(
        None, description="Of both prices, such as EUR."
    )
    notes: Note | None = None

    @property
    def protocol(self) -> Protocol | None:
        """Its use's, or else its software's. An IoT device on OpenSSH speaks SSH."""
        use, software = USES[self.use or "other"], read_software(self.software)
        # Not every VPN is IPsec.
        if self.use == "vpn" and software.product and software.product.name in OTHER_VPNS:
            return software.protocol
        return use.protocol or (software.protocol if use.shakes_hands else None)

    @property
    def is_mutual(self) -> bool:
        return USES[self.use or "other"].is_mutual if self.mutual is None else self.mutual

    def is_open_ended(self, fact: StartFact) -> bool:
        """It is blank or only a minimum, so the true number of years may be any larger one."""
        return getattr(self, fact) is None or fact in self.lower_bounds

    def as_written(self, field: str) -> object:
        """A fact as a sheet or a form has it."""
        value = getattr(self, field)
        if value is None or field not in self.lower_bounds:
            return value
        # A fourth decimal keeps 1.125 from being read back as 1,125.
        return re.sub(r"\.\d{3}$", r"\g<0>0", f"{value:.10g}") + "+"


# The facts that have a column or a form field of their own.
WRITTEN_FACTS = tuple(
    each for each in SystemFacts.model_fields if each not in ("name", "lower_bounds")
)


class System(SystemFacts):
    assets: Annotated[list[Asset], Field(max_length=MAX_ASSETS), AfterValidator(_with_keys)] = []

    @property
    def key(self) -> str:
        return self.name.casefold()

    def typed_algorithms(self, role: Role) -> list[str]:
        """Those of a sheet's column or the form's field, as against a scan's or a probe's."""
        typed = (each for each in self.assets if each.column == role)
        return list(dict.fromkeys(name for each in typed for name in each.algorithms))


def listed_names(text: str) -> list[str]:
    """Colons part a list only where it is too long for one name, as OpenSSL's lists are."""
    names = split_list(text)
    return [part for name in names for part in (name.split(":") if name[200:] else [name]) if part]


def check_size(systems: list[System]) -> None:
    check_counts(len(systems), sum(len(system.assets) for system in systems))


def check_counts(systems: int, assets: int) -> None:
    if systems > MAX_SYSTEMS:
        raise InputError(f"there are {systems:,} systems; the limit is {MAX_SYSTEMS:,}")
    if assets > MAX_ASSETS:
        raise InputError(f"there are {assets:,} assets; the limit is {MAX_ASSETS:,}")


class ParsedInventory(Request):
    """What one file or probe holds."""

    source: Label
    form: Literal["cbom", "certificates", "spreadsheet", "json", "probe", "form"]
    origin: Label | None = Field(None, description="What it describes, if that outlasts `source`.")
    systems: list[System]
    replaces: list[Label] = Field([], description="Sources whose assets it lists anew, in full.")
    notes: list[str] = Field([], description="What was left out or assumed while reading.")
