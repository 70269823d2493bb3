"""The standardised replacements that a policy allows, in order of preference."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from pqlab_core.catalog import ALGORITHMS, ssh
from pqlab_core.catalog.composites import PREHASHES
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.findings import judge, named_in
from pqlab_core.readiness.policies import Policy
from pqlab_core.readiness.uses import USES, Protocol, Role, UseName

RANKING_RULE = (
    "Replacements are ranked first by the policy's stance on hybrids, and a hybrid key exchange "
    "leads unless the policy discourages hybrids. The next criteria are reaching NIST category 3 "
    "and today's strength, the policy's preference, and the fewest bytes. If the first choices "
    "together exceed a budget, pqlab recommends the next pair whose figure fits, changing the "
    "signature first. A pair that has no figure never takes their place."
)
_KEY_EXCHANGES = [
    each.name
    for each in ALGORITHMS.values()
    if each.standard_status == "standard" and each.generation != "classical" and "kem" in each.kinds
]
_ML_KEM = ["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"]
_ML_DSA = ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"]
_SLH_DSA = [f"SLH-DSA-SHA2-{bits}s" for bits in (128, 192, 256)]
_TWO_SIGNATURES = ["ECDSA-P256+ML-DSA-44", "ECDSA-P256+ML-DSA-65", "ECDSA-P384+ML-DSA-87"]
_STATEFUL = ["LMS", "XMSS"]
# SSH's own names, each with its algorithms in the catalog.
_SSH: dict[Role, dict[str, tuple[str, ...]]] = {
    "key_exchange": {
        name: (nearest,) for name, nearest in ssh.KEY_EXCHANGES.items() if name.startswith("mlkem")
    },
    "authentication": {"ssh-mldsa44-ed25519@openssh.com": ("ML-DSA-44", "Ed25519")},
}
# Drafts name these for SSH. They are offered only where a policy allows none of the above.
_SSH_DRAFTS: dict[Role, dict[str, tuple[str, ...]]] = {
    "key_exchange": {"mlkem1024-sha384": ("ML-KEM-1024",)},
    "authentication": {f"ssh-mldsa-{size}": (f"ML-DSA-{size}",) for size in (65, 87)},
}


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    # Its algorithms in the catalog: two for signatures side by side, none if it is not there.
    parts: tuple[str, ...]
    reason: str
    # In IKEv2, the group that `parts` is added to. It is today's, if the policy takes that.
    classical_group: str | None = None

    @cached_property
    def wire_bytes(self) -> float:
        return sum(ALGORITHMS[part].wire_bytes for part in self.parts) or float("inf")


def candidates(
    role: Role, use: UseName, protocol: Protocol | None, today: str, group: str, policy: Policy
) -> list[Candidate]:
    """`group` is the classical one that IKEv2 uses today."""
    signs_code, is_kex = USES[use].signs_code, role == "key_exchange"
    wants_hybrid = policy.hybrid in ("required", "recommended")
    wants_hybrid |= is_kex and policy.hybrid != "discouraged"

    def allowed(named: Mapping[str, tuple[str, ...]], kept: str | None = None) -> list[Candidate]:
        judged = ((name, judge(identify(name), policy, signs_code, protocol)) for name in named)
        return [
            Candidate(name, named[name], finding.reason, kept)
            for name, finding in judged
            if finding.compliance == "passes"
        ]

    if protocol == "ssh":
        found = allowed(_SSH[role]) or allowed(_SSH_DRAFTS[role])
    elif protocol == "ikev2" and is_kex:
        # IKE_SA_INIT cannot be fragmented, so ML-KEM never takes the classical group's place.
        choices = (
            allowed({f"{each}+{kem}": (kem,) for kem in _ML_KEM}, each)
            for each in (group, "ECDH-P384")
        )
        found = next(filter(None, choices), [])
    else:
        names = _KEY_EXCHANGES if is_kex else _signatures(protocol, wants_hybrid, signs_code)
        parts = {name: tuple(filter(ALGORITHMS.__contains__, name.split("+"))) for name in names}
        found = allowed(parts)
    least_bits = max(192, ALGORITHMS[today].strength_bits)

    def preference(candidate: Candidate) -> tuple[bool, bool, bool, float]:
        identity = identify(candidate.name)
        scheme = identity.post_quantum_half or identity
        suits = (identity.status == "hybrid") == wants_hybrid or named_in(
            policy.hybrid_exempt, scheme
        )
        weak = scheme.name in ALGORITHMS and ALGORITHMS[scheme.name].strength_bits < least_bits
        return not suits, weak, not named_in(policy.preferred, scheme), candidate.wire_bytes

    return sorted(found, key=preference)


def _signatures(protocol: Protocol | None, wants_hybrid: bool, signs_code: bool) -> list[str]:
    if protocol in ("tls", "quic"):
        # TLS has no place for two signatures, and OpenSSL refuses SLH-DSA in it.
        return _ML_DSA + [*PREHASHES] * wants_hybrid
    return _ML_DSA + _SLH_DSA + _TWO_SIGNATURES * wants_hybrid + _STATEFUL * signs_code
