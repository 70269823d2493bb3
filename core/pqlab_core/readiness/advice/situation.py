"""All that a system's instructions depend on, so that systems alike can share them."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pqlab_core.readiness.algorithms import IdentifiedAlgorithm, identify
from pqlab_core.readiness.algorithms.identity import without_implied
from pqlab_core.readiness.inventory import Asset, System
from pqlab_core.readiness.software import Software
from pqlab_core.readiness.uses import Protocol, UseName

# Security strengths by NIST SP 800-57 part 1, table 2. Weaker and unknown groups count as usual.
_USUAL_BITS = 128
_STRONGER_BITS = {
    **dict.fromkeys(("ECDH-P384", "ECDH-brainpoolP384r1", "DH-8192"), 192),
    "X448": 224,
    **dict.fromkeys(("ECDH-P521", "ECDH-brainpoolP512r1"), 256),
}


class Choice(NamedTuple):
    name: str
    # In IKEv2, the group that ML-KEM is added to.
    classical_group: str | None = None


class Scanned(NamedTuple):
    """What only a scan can tell."""

    has_tls_1_3: bool
    has_sha_1: bool


class Situation(NamedTuple):
    protocol: Protocol | None
    use: UseName
    software: Software
    is_mutual: bool
    # Null where the inventory gives no exposure.
    is_public: bool | None
    key_exchanges: tuple[str, ...]
    signatures: tuple[str, ...]
    # Null where the list of key exchanges may be incomplete.
    scanned: Scanned | None
    # Its inventory is known to lack something, as a log of traffic lacks what no client chose.
    has_gaps: bool
    # Null where the role needs no change, or the policy allows no replacement.
    new_key_exchange: Choice | None
    new_signature: Choice | None
    # Whether the policy allows an algorithm on this system.
    allows: Callable[[str], bool]

    @property
    def allowed_key_exchanges(self) -> list[str]:
        return list(filter(self.allows, self.key_exchanges))

    @property
    def is_restricted(self) -> bool:
        """Every key exchange that it accepts today is stronger than X25519 and P-256."""
        return self._weakest_bits > _USUAL_BITS

    def not_weaker(self, groups: Iterable[str]) -> list[str]:
        """Those that it can be given without accepting anything weaker than it does today."""
        least = self._weakest_bits
        return [each for each in groups if _strength_bits(identify(each)) >= least]

    @property
    def _weakest_bits(self) -> float:
        today = without_implied([identify(each) for each in self.key_exchanges])
        weakest = min(map(_strength_bits, today), default=_USUAL_BITS)
        # A list that names only a hybrid nearly always omits the classical fallback.
        is_whole = self.scanned or not (self.has_gaps or weakest == math.inf)
        return weakest if is_whole else _USUAL_BITS

    def title_of_first_stage(self) -> str:
        pure = self.new_key_exchange and identify(self.new_key_exchange.name).status == "safe"
        return "Add ML-KEM" if pure and self.protocol != "ikev2" else "Add the hybrid"


def _strength_bits(group: IdentifiedAlgorithm) -> float:
    """Whatever resists a quantum computer is stronger than every classical group."""
    if group.status in ("hybrid", "safe"):
        return math.inf
    return _STRONGER_BITS.get(group.name, _USUAL_BITS)


def scanned(system: System) -> Scanned | None:
    lists = [each for each in system.assets if _is_scanned_list(each)]
    if not lists or any(each.incomplete for each in system.assets):
        return None
    return Scanned(
        has_tls_1_3=any(each.name.startswith("TLS 1.3") for each in lists),
        has_sha_1=any("SHA-1" in each.algorithms for each in lists),
    )


def _is_scanned_list(asset: Asset) -> bool:
    # Other scanners, and probes that measure a site, see only the groups that they know.
    is_ours = (asset.source or "").startswith("probe of ")
    return is_ours and asset.kind == "protocol" and asset.name.endswith(" accepted")
