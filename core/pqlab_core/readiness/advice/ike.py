"""The stages of an IKEv2 gateway.

IKE_SA_INIT cannot be fragmented (RFC 7383), so ML-KEM is always an additional exchange (RFC 9370).
"""

from typing import Any

from pqlab_core.readiness.advice import releases
from pqlab_core.readiness.advice.records import Instructions, Snippet
from pqlab_core.readiness.advice.situation import Choice, Situation
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.software import Release
from pqlab_core.readiness.wording import listed

_STRONGSWAN = Release("strongSwan", (6, 0))
_STRONG = {
    "X25519": "x25519",
    "X448": "x448",
    **{f"ECDH-P{bits}": f"ecp{bits}" for bits in (256, 384, 521)},
    **{f"ECDH-brainpoolP{bits}r1": f"ecp{bits}bp" for bits in (256, 384, 512)},
    **{f"DH-{bits}": f"modp{bits}" for bits in (2048, 3072, 4096, 6144, 8192)},
}
_GROUPS = {
    **_STRONG,
    **{f"ECDH-P{bits}": f"ecp{bits}" for bits in (192, 224)},
    **{f"DH-{bits}": f"modp{bits}" for bits in (768, 1024, 1536)},
}
_PLACE = "swanctl.conf, in the connection, at both ends"
_RECORD = "A scan does not cover IKEv2, so enter the new proposals under Key exchange."
_ROLLBACK = "Restore the earlier proposals, run `swanctl --load-conns`, and start the tunnel again."


def key_exchange_line(situation: Situation, new: Choice) -> str | None:
    if _is_other_gateway(situation):
        return None
    today = [each for each in situation.key_exchanges if each in _GROUPS]
    kept = dict.fromkeys(situation.not_weaker([*today, "X25519", "ECDH-P256"]))
    groups = "-".join(_GROUPS[each] for each in kept)
    hybrids = dict.fromkeys([_hybrid(situation, new), *_hybrids(situation.key_exchanges)])
    # Proposals of their own, since a peer without RFC 9370 skips any with an additional exchange.
    fallbacks = [f"aes256-aes128-sha384-sha256-{groups}", "default"]
    if situation.is_restricted:
        # `default` would bring in every weaker group.
        ciphers = ("aes256gcm16-prfsha384-prfsha512", "aes256-sha384-sha512")
        fallbacks = [f"{each}-{groups}" for each in ciphers if groups]
    return f"proposals = {', '.join([*map(_proposal, hybrids), *fallbacks])}"


def signature_line(situation: Situation, new: Choice) -> str | None:
    return None


def add_key_exchange(situation: Situation, new: Choice) -> Instructions:
    group, kem = _hybrid(situation, new)
    where = "at the end of the line" if situation.is_restricted else "in place of `default`"
    place = f"{_PLACE}. If it lists proposals today, keep those {where}"
    snippet = Snippet(place=place, lines=key_exchange_line(situation, new) or "")
    notes = [
        "The additional exchange takes one more round trip, in IKE_INTERMEDIATE. Leave IKE "
        "fragmentation on.",
        "Change the responders first, and then the initiators a few at a time.",
    ]
    locks_out = "Nobody, since a peer without RFC 9370 takes a classical proposal."
    if situation.is_restricted:
        locks_out = "Nobody, provided that you keep today's proposals at the end of the line."
    # `default` has the older ciphers and hashes, but not with these groups.
    if weak := [e for e in situation.key_exchanges if e in _GROUPS and e not in _STRONG]:
        locks_out = (
            f"Peers that use {listed(weak)} with a cipher or hash that the line lacks, such as "
            "SHA-1, unless you keep today's proposals at its end."
        )
    return Instructions(
        title="Add the hybrid",
        change=f"Add {kem} as an additional key exchange after {group}, and keep the fallback.",
        locks_out=f"{locks_out} Try each vendor's peer once, as some refuse an offer with a "
        "transform that they do not know.",
        check=f"`swanctl --list-sas` must show {_transform(kem)} for upgraded peers. {_RECORD}",
        rollback=_ROLLBACK,
        **_configured(situation, kem, snippet, notes),
    )


def add_signature(situation: Situation, new: Choice) -> Instructions:
    software = situation.software
    name = software.product.name if software.product and software.protocol == "ikev2" else None
    return Instructions(
        title="Change certificates",
        change=f"Give both ends {new.name} certificates beside the classical ones.",
        locks_out="Peers that are sent a new certificate before they support and trust it.",
        check="The gateway's log must show the new signature in IKE_AUTH.",
        rollback="Authenticate with the classical certificates again.",
        blocker=releases.no_release(name or _STRONGSWAN.name, f"{new.name} in IKEv2"),
        notes=["Removing the classical proposals need not wait for this stage."],
    )


def remove_fallback(situation: Situation) -> Instructions:
    if not (new := situation.new_key_exchange):
        return Instructions(
            title="Remove the fallback",
            change="Withdraw the classical certificates.",
            locks_out="Every peer without a new certificate.",
            check="The gateway must refuse a peer that has only a classical certificate.",
            rollback="Trust the classical root again.",
            blocker="The classical certificates stay until certificates can be changed.",
        )
    kept = _hybrids(situation.allowed_key_exchanges) or [_hybrid(situation, new)]
    kem = kept[0][1]
    lines = f"version = 2\nproposals = {', '.join(map(_proposal, kept))}"
    notes = [f"Wait until `swanctl --list-sas` shows {_transform(kem)} for every peer."]
    if situation.new_signature:
        notes.append("The classical certificates stay until certificates can be changed.")
    return Instructions(
        title="Remove the fallback",
        change=f"Accept only proposals with {listed(list(dict.fromkeys(k for _, k in kept)))}.",
        locks_out=f"Every peer that lacks RFC 9370 with {kem}, such as strongSwan before 6.0. A "
        "site that is managed through its tunnel then needs another way in.",
        check=f"A peer with only classical proposals must get NO_PROPOSAL_CHOSEN. {_RECORD}",
        rollback=_ROLLBACK,
        **_configured(situation, kem, Snippet(place=_PLACE, lines=lines), notes),
    )


def _hybrid(situation: Situation, new: Choice) -> tuple[str, str]:
    """The priced group, unless it is weak or has no name in strongSwan."""
    scheme = identify(new.name)
    kem = (scheme.post_quantum_half or scheme).name
    today = [e for e in (new.classical_group or "", *situation.key_exchanges) if e in _STRONG]
    groups = [*today, "ECDH-P384" if kem == "ML-KEM-1024" else "ECDH-P256", "ECDH-P384"]
    return next((each for each in groups if situation.allows(f"{each}+{kem}")), groups[0]), kem


def _hybrids(names: tuple[str, ...] | list[str]) -> list[tuple[str, str]]:
    halves = ((each.classical_half, each.post_quantum_half) for each in map(identify, names))
    return [
        (group.name, kem.name)
        for group, kem in halves
        if group
        and kem
        and group.name in _GROUPS
        and kem.family == "ML-KEM"
        and not kem.only_family
    ]


def _proposal(hybrid: tuple[str, str]) -> str:
    group, kem = hybrid
    return f"aes256gcm16-prfsha384-{_GROUPS[group]}-ke1_{kem.replace('-', '').lower()}"


def _transform(kem: str) -> str:
    return f"KE1_{kem.replace('-', '_')}"


def _is_other_gateway(situation: Situation) -> bool:
    software = situation.software
    return bool(
        software.protocol == "ikev2" and software.product and software.product.name != "strongSwan"
    )


def _configured(
    situation: Situation, kem: str, snippet: Snippet, notes: list[str]
) -> dict[str, Any]:
    software = situation.software
    if _is_other_gateway(situation):
        return {
            "upgrade": releases.upgrade(software, [Release("Libreswan", (5, 4))]),
            "notes": ["pqlab has no configuration for Libreswan. It has ML-KEM from 5.4.", *notes],
        }
    return {
        "configuration": releases.configuration([_STRONGSWAN], [kem], [snippet]),
        "upgrade": releases.upgrade(software, [_STRONGSWAN]),
        "notes": [
            *releases.stand_in_notes(software, _STRONGSWAN.name),
            *releases.version_notes(software, [_STRONGSWAN], "swanctl --version"),
            "`swanctl --list-algs` must list ML-KEM, which needs a plugin that provides it.",
            *notes,
        ],
    }
