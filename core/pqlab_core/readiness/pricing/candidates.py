"""The standardised replacements that a policy allows, in order of preference."""

from dataclasses import dataclass

from pqlab_core.catalog import ALGORITHMS
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.findings import judge, named_in
from pqlab_core.readiness.policies import Policy
from pqlab_core.readiness.uses import USES, Role, UseName

RANKING_RULE = (
    "Replacements are ranked by, in turn: not over a budget; the policy's stance on hybrids (a "
    "hybrid key exchange comes first unless they are discouraged); at least NIST category 3 and "
    "as strong as today's; preferred by the policy; fewest bytes. An unmeasured one is not put "
    "above a smaller one that is over a budget."
)
_KEY_EXCHANGES = [
    each.name
    for each in ALGORITHMS.values()
    if each.standard_status == "standard" and each.generation != "classical" and "kem" in each.kinds
]
_SIGNATURES = [
    *("ML-DSA-44", "ML-DSA-65", "ML-DSA-87"),
    *(f"SLH-DSA-SHA2-{bits}s" for bits in (128, 192, 256)),
]
_TWO_SIGNATURES = ["ECDSA-P256+ML-DSA-44", "ECDSA-P256+ML-DSA-65", "ECDSA-P384+ML-DSA-87"]
_STATEFUL = ["LMS", "XMSS"]
_STRONGSWAN = {"X25519": "x25519", "ECDH-P256": "ecp256", "ECDH-P384": "ecp384"}


@dataclass(frozen=True)
class Candidate:
    name: str
    # Its algorithms in the catalog: two for signatures side by side, none if it is not there.
    parts: tuple[str, ...]
    reason: str
    configuration: str | None

    @property
    def wire_bytes(self) -> float:
        return sum(ALGORITHMS[part].wire_bytes for part in self.parts) or float("inf")


def candidates(role: Role, use: UseName, today: str, policy: Policy) -> list[Candidate]:
    wants_hybrid = policy.hybrid in ("required", "recommended")
    signs_code = USES[use].signs_code
    names = _KEY_EXCHANGES
    if role == "authentication":
        names = _SIGNATURES + _TWO_SIGNATURES * wants_hybrid + _STATEFUL * signs_code
    elif policy.hybrid != "discouraged":
        wants_hybrid = True
    least_bits = max(192, ALGORITHMS[today].strength_bits)

    def preference(candidate: Candidate) -> tuple[bool, bool, bool, float]:
        identity = identify(candidate.name)
        scheme = identity.post_quantum_half or identity
        suits = (identity.status == "hybrid") == wants_hybrid or named_in(
            policy.hybrid_exempt, scheme
        )
        weak = scheme.name in ALGORITHMS and ALGORITHMS[scheme.name].strength_bits < least_bits
        return not suits, weak, not named_in(policy.preferred, scheme), candidate.wire_bytes

    found = []
    for name in names:
        finding = judge(identify(name), policy, signs_code)
        if finding.compliance == "passes":
            parts = tuple(part for part in name.split("+") if part in ALGORITHMS)
            found.append(Candidate(name, parts, finding.reason, _configuration(name, role, use)))
    return sorted(found, key=preference)


def _configuration(name: str, role: Role, use: UseName) -> str | None:
    if name not in ALGORITHMS:
        return None
    if role == "authentication":
        takes_openssl_keys = use == "tls" or use.endswith("_signing")
        line = f"openssl genpkey -algorithm {name} -out key.pem  # OpenSSL 3.5+"
        return line if takes_openssl_keys else None
    if use == "tls":
        return f"Groups = {name.replace('-', '')}  # openssl.cnf, OpenSSL 3.5+"
    if use in ("ipsec_backhaul", "vpn"):
        parts = ALGORITHMS[name].parts or (name,)
        classical = [_STRONGSWAN[part] + "-ke1_" for part in parts if part in _STRONGSWAN]
        [scheme] = [part.replace("-", "").lower() for part in parts if part not in _STRONGSWAN]
        proposal = f"aes256gcm16-prfsha384-{''.join(classical)}{scheme}"
        return f"proposals = {proposal}  # swanctl.conf, strongSwan 6+"
    return None
