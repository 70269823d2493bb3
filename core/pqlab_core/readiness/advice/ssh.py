"""The stages of an SSH server."""

from collections.abc import Sequence
from typing import Any

from pqlab_core.readiness.advice import releases
from pqlab_core.readiness.advice.records import UNLISTED_CLIENTS, Instructions, Snippet
from pqlab_core.readiness.advice.situation import Choice, Situation
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.software import OPENSSH, Release, Version
from pqlab_core.readiness.wording import listed

_HOST_KEY = "MLDSA44-Ed25519"
_SINCE: dict[str, Version] = {
    "X25519MLKEM768": (9, 9),
    "SecP256r1MLKEM768": (10, 5),
    _HOST_KEY: (10, 4),
}
_NAMES = {
    "X25519MLKEM768": "mlkem768x25519-sha256",
    "SecP256r1MLKEM768": "mlkem768nistp256-sha256",
    "X25519+sntrup761": "sntrup761x25519-sha512,sntrup761x25519-sha512@openssh.com",
    "X25519": "curve25519-sha256,curve25519-sha256@libssh.org",
    **{f"ECDH-P{bits}": f"ecdh-sha2-nistp{bits}" for bits in (256, 384, 521)},
    "DH": "diffie-hellman-group-exchange-sha256",
    "DH-4096": "diffie-hellman-group16-sha512",
    "DH-8192": "diffie-hellman-group18-sha512",
    "DH-2048": "diffie-hellman-group14-sha256",
    "DH-1024": "diffie-hellman-group1-sha1",
}
_WITH_SHA_1 = {"DH": "diffie-hellman-group-exchange-sha1", "DH-2048": "diffie-hellman-group14-sha1"}
_DEFAULTS = ("X25519MLKEM768", "X25519+sntrup761", "X25519", "ECDH-P256", "ECDH-P384", "ECDH-P521")
_DEFAULTS_BEFORE_10 = ("DH", "DH-4096", "DH-8192", "DH-2048")
# The pattern takes in host certificates, and the name with or without its domain.
_HOST_KEY_PATTERN = "ssh-mldsa44-ed25519*"
_KEY_FILE = "/etc/ssh/ssh_host_mldsa44_ed25519_key"
_TOP = "The top of sshd_config, above any Include, since the first value counts"
_ROLLBACK = (
    "Run `sshd -t` before each reload, and keep a session open. From that session, restore "
    "sshd_config and reload."
)


def key_exchange_line(situation: Situation, new: Choice) -> str | None:
    name = identify(new.name).name
    if _is_other_server(situation) or name not in _SINCE:
        return None
    kept = [*situation.key_exchanges, "X25519", "ECDH-P256"]
    if not situation.scanned:
        product = situation.software.product
        is_recent = product and product.name == OPENSSH and product.version >= (10,)
        kept += _DEFAULTS + (() if is_recent else _DEFAULTS_BEFORE_10)
    offered = dict.fromkeys([name, *situation.not_weaker(kept)])
    ordered = sorted(offered, key=lambda each: identify(each).status == "vulnerable")
    names = [_NAMES[each] for each in ordered if each in _NAMES]
    if situation.scanned and situation.scanned.has_sha_1:
        names += [_WITH_SHA_1[each] for each in ordered if each in _WITH_SHA_1]
    return f"KexAlgorithms {','.join(names)}"


def signature_line(situation: Situation, new: Choice) -> str | None:
    if _is_other_server(situation) or identify(new.name).name != _HOST_KEY:
        return None
    return f"ssh-keygen -t mldsa44-ed25519 -N '' -f {_KEY_FILE}"


def add_key_exchange(situation: Situation, new: Choice) -> Instructions:
    line, notes = key_exchange_line(situation, new), []
    known = (each for each in map(identify, situation.key_exchanges) if each.known)
    lost = [each.name for each in known if each.name not in _NAMES and each.name != "ECDH"]
    locks_out = "Nobody."
    if line and not situation.scanned and situation.is_restricted:
        locks_out = UNLISTED_CLIENTS
    elif line and not situation.scanned:
        notes.append(
            "No scan has listed its key exchanges, so the line keeps OpenSSH's defaults as well. "
            "Add any other that `sshd -T` shows today."
        )
    if line and identify(new.name).name not in _DEFAULTS:
        notes.append(f"OpenSSH's client offers {new.name} only if its KexAlgorithms lists it.")
    return Instructions(
        title=situation.title_of_first_stage(),
        change=f"Offer {new.name}, and keep today's key exchanges.",
        locks_out=f"Clients that offer only {listed(lost)}, unless you copy that from today's list."
        if line and lost
        else locks_out,
        check=_check(f"{new.name} beside every key exchange that it listed before"),
        rollback=_ROLLBACK,
        **_configured(situation, [new.name], [Snippet(place=_TOP, lines=line or "")], notes),
    )


def add_signature(situation: Situation, new: Choice) -> Instructions:
    enable = f"HostKeyAlgorithms +{_HOST_KEY_PATTERN}"
    snippets = [
        Snippet(place="A shell, unless the key exists", lines=signature_line(situation, new) or ""),
        Snippet(
            place="sshd_config, and each client's ssh_config. Where HostKeyAlgorithms is set "
            "already, add the name to that list instead",
            lines=enable,
        ),
        Snippet(
            place="sshd_config, only if it has HostKey lines already. A first such line would "
            "switch the default keys off",
            lines=f"HostKey {_KEY_FILE}",
        ),
    ]
    notes = [
        "This key type is experimental, so a later release may need a new key.",
        "Clients learn the key through UpdateHostKeys, or from a known_hosts file.",
        "Users' keys are a change of their own, which a scan cannot see.",
    ]
    return Instructions(
        title="Add a host key",
        change=f"Add a host key of type {new.name} beside the classical ones.",
        locks_out="Nobody.",
        check=_check("the new host key beside the classical ones"),
        rollback=_ROLLBACK,
        **_configured(situation, [new.name], snippets, notes),
    )


def remove_fallback(situation: Situation) -> Instructions:
    kept, lines, lacking = [], [], []
    notes = ["First log what each client negotiates, until none uses the fallback."]
    if new := situation.new_key_exchange:
        offered = [each for each in situation.allowed_key_exchanges if each in _NAMES]
        kept = [_NAMES[each] for each in offered] or [new.name]
        lines.append(f"KexAlgorithms {','.join(kept)}")
        lacking.append(f"{' or '.join(kept)}")
    if signature := situation.new_signature:
        if new and not _is_other_server(situation) and not signature_line(situation, signature):
            notes.append("The classical host keys stay until a new one can be added.")
        else:
            kept.append(signature.name)
            lines.append(f"HostKeyAlgorithms {_HOST_KEY_PATTERN}")
            lacking.append("the new host key in its HostKeyAlgorithms and its known_hosts")
    snippet = Snippet(
        place=f"{_TOP}. They replace the earlier stages' lists", lines="\n".join(lines)
    )
    return Instructions(
        title="Remove the fallback",
        change=f"Accept only {listed(kept)}.",
        locks_out=f"Every client that lacks {', or '.join(lacking)}.",
        check=_check(f"only {listed(kept)}"),
        rollback=_ROLLBACK,
        **_configured(situation, kept, [snippet], notes),
    )


def _is_other_server(situation: Situation) -> bool:
    software = situation.software
    return bool(software.protocol == "ssh" and software.stack and software.stack.name != OPENSSH)


def _configured(
    situation: Situation, names: Sequence[str], snippets: list[Snippet], notes: list[str]
) -> dict[str, Any]:
    software, algorithms = situation.software, [identify(each).name for each in names]
    if software.product and _is_other_server(situation):
        return {"notes": [f"pqlab has no configuration for {software.product.name}."]}
    if lacking := [each for each in algorithms if each not in _SINCE and each not in _NAMES]:
        return {"blocker": releases.no_release(OPENSSH, listed(lacking))}
    needs = [Release(OPENSSH, max(_SINCE.get(each, (9, 9)) for each in algorithms))]
    return {
        "configuration": releases.configuration(needs, algorithms, snippets),
        "upgrade": releases.upgrade(software, needs),
        "notes": [
            *releases.stand_in_notes(software, OPENSSH),
            *releases.version_notes(software, needs, "ssh -V"),
            *notes,
        ],
    }


def _check(expected: str) -> str:
    return (
        f"Run `pqlab scan ssh://HOST`, which must list {expected}. Import it to record the stage."
    )
