"""How exposed each endpoint of a scan is to a quantum computer, whatever the policy."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from pqlab_core.endpoints import PROTOCOL_TITLES
from pqlab_core.model import Record
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.wording import counted
from pqlab_core.scan.row import ScanRow

Standing = Literal["classical", "fallback", "post_quantum", "unknown", "not_scanned"]
_VERDICTS: dict[Standing, str] = {
    "classical": "no post-quantum key exchange",
    "fallback": "post-quantum key exchange, with a classical fallback",
    "post_quantum": "post-quantum key exchange only",
    "unknown": "not every key exchange is known",
    "not_scanned": "not scanned",
}


class EndpointStanding(Record):
    endpoint: str
    standing: Standing
    verdict: str
    post_quantum: list[str] = Field(description="Its key exchanges that resist a quantum computer.")
    others: list[str] = Field(description="The rest of them.")
    about: str = Field("", description="Its protocol and its software.")
    versions: list[str] = []
    keys: list[str] = Field([], description="Of its leaf certificates, or its host keys.")
    problems: list[str] = Field([], description="Why it was not scanned, or does not verify.")


class ScanSummary(Record):
    headline: str
    endpoints: list[EndpointStanding]


def summarise_scan(rows: Sequence[ScanRow]) -> ScanSummary:
    endpoints = [_standing(row) for row in rows]
    return ScanSummary(headline=_headline(endpoints), endpoints=endpoints)


def _standing(row: ScanRow) -> EndpointStanding:
    if (report := row.report) is None:
        return EndpointStanding(
            endpoint=row.endpoint,
            standing="not_scanned",
            verdict=_VERDICTS["not_scanned"],
            post_quantum=[],
            others=[],
            problems=[f"{str(row.error)[:1].upper()}{str(row.error)[1:]}."],
        )
    statuses = {name: identify(name, "key_exchange").status for name in report.key_exchanges}
    resistant = [name for name, status in statuses.items() if status in ("hybrid", "safe")]
    standing: Standing = "post_quantum" if resistant else "classical"
    if resistant and "vulnerable" in statuses.values():
        standing = "fallback"
    elif "unknown" in statuses.values() or not report.is_settled("key_exchange"):
        standing = "unknown"
    static = {name for version in report.versions for name in version.static}
    unverified = (each for each in report.chains if each.verifies is False)
    return EndpointStanding(
        endpoint=row.endpoint,
        standing=standing,
        verdict=_VERDICTS[standing],
        post_quantum=resistant,
        others=[n + " (static)" * (n in static) for n in statuses if n not in resistant],
        about=", ".join(filter(None, (PROTOCOL_TITLES[report.protocol], report.software))),
        versions=[each.name for each in report.versions],
        keys=report.keys,
        problems=[*dict.fromkeys(f"Does not verify: {each.problem}." for each in unverified)],
    )


def _headline(endpoints: Sequence[EndpointStanding]) -> str:
    counts = Counter(each.standing for each in endpoints)
    if not (answered := len(endpoints) - counts["not_scanned"]):
        return "No endpoint could be scanned."
    offering = sum(bool(each.post_quantum) for each in endpoints)
    sentences = [
        f"{offering:,} of {counted(answered, 'endpoint')} "
        f"{'accepts' if 1 in (offering, answered) else 'accept'} a post-quantum key exchange."
    ]
    if fallback := counts["fallback"]:
        which = "It" if offering == 1 else "All" if fallback == offering else f"{fallback:,}"
        verb = "accepts" if fallback == 1 else "accept"
        sentences.append(f"{which}{' of them' * (offering > 1)} still {verb} a classical one.")
    if counts["unknown"]:
        sentences.append(f"For {counts['unknown']:,}, not every key exchange is known.")
    if counts["not_scanned"]:
        sentences.append(f"{counts['not_scanned']:,} more could not be scanned.")
    return " ".join(sentences)
