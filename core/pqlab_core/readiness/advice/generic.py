"""The stages of a system that signs, that encrypts to a stored key, or of no known protocol."""

from pqlab_core.readiness.advice import releases
from pqlab_core.readiness.advice.records import Instructions, Snippet
from pqlab_core.readiness.advice.situation import Choice, Situation
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.software import OPENSSL, Release
from pqlab_core.readiness.uses import USES

_OPENSSL = Release(OPENSSL, (3, 5))
_RECORD = "Then record the change in the inventory."
_NO_PROFILE = "3GPP has not chosen a post-quantum SUCI profile yet (TR 33.703)."
_NO_PROTOCOL = "pqlab gives configuration only if Use or Software shows TLS, QUIC, SSH or IKEv2."


def key_exchange_line(situation: Situation, new: Choice) -> str | None:
    return None


def signature_line(situation: Situation, new: Choice) -> str | None:
    if _only_signs(situation) and identify(new.name).family in ("ML-DSA", "SLH-DSA"):
        return f"openssl genpkey -algorithm {new.name} -out pq.key"
    return None


def add_key_exchange(situation: Situation, new: Choice) -> Instructions:
    title = situation.title_of_first_stage()
    if situation.protocol == "suci":
        return Instructions(
            title=title,
            change=f"Add a home network key for {new.name}, and keep today's profiles.",
            locks_out="Nobody, provided that the core can decrypt before any SIM has the new key.",
            check=f"Register a test SIM with the new protection scheme. {_RECORD}",
            rollback="Put the classical profile first on the SIMs again.",
            blocker=_NO_PROFILE,
        )
    if _stores(situation):
        return Instructions(
            title=title,
            change=f"Wrap new data keys with {new.name}, and keep the classical key for old data.",
            locks_out="Readers that cannot unwrap the new keys. Upgrade every reader first.",
            check=f"Restore a new record with each reader. {_RECORD}",
            rollback="Wrap with the classical key again, and keep the new key for what it wrapped.",
        )
    return Instructions(
        title=title,
        change=f"Offer {new.name} first, and keep today's key exchanges.",
        locks_out="Nobody, provided that its protocol negotiates the key exchange.",
        check=f"Connect an old and a new peer, and see what each negotiates. {_RECORD}",
        rollback="Stop offering the new key exchange.",
        notes=[_NO_PROTOCOL],
    )


def add_signature(situation: Situation, new: Choice) -> Instructions:
    if not _only_signs(situation):
        return Instructions(
            title="Change certificates",
            change=f"Issue {new.name} credentials beside the classical ones.",
            locks_out="Peers that are sent a new credential before they support it and trust it.",
            check=f"Connect an old and a new peer, and see which credential each gets. {_RECORD}",
            rollback="Present only the classical credentials again.",
            notes=[_NO_PROTOCOL],
        )
    line, notes = signature_line(situation, new), []
    if identify(new.name).family in ("LMS", "XMSS"):
        notes.append("A stateful key must be made and kept in a hardware module (SP 800-208).")
    snippet = Snippet(place="A shell, for a trial key", lines=line or "")
    return Instructions(
        title="Add a signature",
        change=f"Give verifiers a key for {new.name}, and sign with both it and today's key.",
        locks_out="Verifiers that refuse a second signature, or have no room for it. Try the "
        "oldest model first.",
        check=f"An old and a new verifier must both accept what you sign. {_RECORD}",
        rollback="Sign with the classical key alone, which every verifier still trusts.",
        notes=notes,
        configuration=releases.configuration([_OPENSSL], [new.name], [snippet]) if line else None,
    )


def remove_fallback(situation: Situation) -> Instructions:
    title = "Remove the fallback"
    if situation.protocol == "suci":
        return Instructions(
            title=title,
            change="Withdraw the classical home network keys.",
            locks_out="Every subscriber whose SIM or phone still uses a classical profile.",
            check=f"First count registrations by protection scheme, until none is left. {_RECORD}",
            rollback="Load the classical keys into the core again.",
            blocker=_NO_PROFILE,
        )
    if _stores(situation):
        return Instructions(
            title=title,
            change="Rewrap the old data keys, and retire the classical key.",
            locks_out="Any backup whose keys were not rewrapped.",
            check=f"Restore old records without the classical key. {_RECORD}",
            rollback="Keep the classical key offline until that check has passed.",
            notes=["A copy that somebody took earlier stays exposed."],
        )
    if _only_signs(situation):
        return Instructions(
            title=title,
            change="Make verifiers require the new signature, and stop making the classical one.",
            locks_out="Every verifier that was not updated, such as one with its key in ROM.",
            check=f"A verifier must refuse what has only a classical signature. {_RECORD}",
            rollback="Sign with both keys again. A key revoked in hardware cannot be restored.",
        )
    return Instructions(
        title=title,
        change="Switch the classical algorithms off.",
        locks_out="Every peer that has not taken the earlier stages.",
        check=f"An old peer must be refused, and a new one accepted. {_RECORD}",
        rollback="Switch the classical algorithms on again.",
    )


def _only_signs(situation: Situation) -> bool:
    return "key_exchange" not in USES[situation.use].exchanges


def _stores(situation: Situation) -> bool:
    return "authentication" not in USES[situation.use].exchanges
