"""What a scan asks for, and its limits."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field

from pqlab_core.errors import InputError
from pqlab_core.model import FIRST_FAULT
from pqlab_core.scan.targets import Endpoint, endpoints_in, parse_endpoint
from pqlab_core.spec import RowKey, WorkloadSpec, within
from pqlab_core.tls.spec import TLS_TARGETS
from pqlab_core.tls.target import CaPem

MAX_ENDPOINTS = 4_000
MAX_LIST_CHARACTERS = 1_000_000
MAX_TIMEOUT_SECONDS = 60
DEFAULT_TIMEOUT_SECONDS = 5


def _listed(given: list[str]) -> list[str]:
    """One for each host and port. An entry may be a whole list, as pasted into a form."""
    by_authority: dict[str, Endpoint] = {}
    for text in given:
        is_list = any(each in text for each in " ,;\t\n")
        for each in map(parse_endpoint, endpoints_in(text) if is_list else [text]):
            first = by_authority.setdefault(each.authority, each)
            if each.protocol and first.protocol not in (None, each.protocol):
                raise InputError(f"{first} and {each} are one port; keep one of them")
            by_authority[each.authority] = each if each.protocol else first
            if len(by_authority) > MAX_ENDPOINTS:
                raise InputError(f"a scan is limited to {MAX_ENDPOINTS:,} endpoints")
    if not by_authority:
        raise InputError("give at least one endpoint, such as example.com:443")
    return list(map(str, by_authority.values()))


class ScanSpec(WorkloadSpec):
    is_timed: ClassVar[bool] = False

    workload: Literal["scan"] = "scan"
    endpoints: Annotated[
        list[Annotated[str, Field(max_length=MAX_LIST_CHARACTERS)]],
        FIRST_FAULT,
        AfterValidator(_listed),
    ] = Field(description="Each is HOST:PORT, or starts with a scheme such as ssh:// or smtp://.")
    ca_pem: CaPem | None = Field(
        default=None, description="What chains are checked against. Null: the agent's system's."
    )
    timeout_seconds: Annotated[float, within("the timeout", MAX_TIMEOUT_SECONDS, 0.1)] = Field(
        default=DEFAULT_TIMEOUT_SECONDS,
        description="The timeout for one answer, of up to three tries.",
    )
    http_head: bool = Field(
        default=False, description="Also send TLS servers one HEAD request, to learn the software."
    )

    @property
    def title(self) -> str:
        count = len(self.endpoints)
        return f"Scan of {self.endpoints[0][:80] if count == 1 else f'{count:,} endpoints'}"

    @property
    def row_count(self) -> int:
        return len(self.endpoints)

    def row_keys(self) -> set[RowKey]:
        return {(site,) for site in self.sites}

    def key_of(self, row: Any) -> RowKey:
        return (row.endpoint,)

    @property
    def sites(self) -> list[str]:
        return [parse_endpoint(each).authority for each in self.endpoints]

    @property
    def needed_capabilities(self) -> list[str]:
        return [TLS_TARGETS]

    @property
    def resumes(self) -> bool:
        return True

    def position_of(self, row: Any) -> tuple[int]:
        return (row.position,)
