"""The stages of a TLS or QUIC server."""

from collections.abc import Sequence
from typing import Any

from pqlab_core.readiness.advice import releases
from pqlab_core.readiness.advice.records import UNLISTED_CLIENTS, Instructions, Snippet
from pqlab_core.readiness.advice.situation import Choice, Situation
from pqlab_core.readiness.advice.tls_software import OVERRIDES, Server, server_for
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.wording import listed

BROWSERS = (
    "Browsers do not accept ML-DSA certificates yet, and no public CA issues them. Keep the "
    "classical certificate on a public site."
)
# The only post-quantum group that browsers offer by default.
BROWSERS_GROUP = "X25519MLKEM768"
_REQUEST = "openssl req -new -key pq.key -subj /CN=HOST -addext subjectAltName=DNS:HOST -out pq.csr"
_FIREWALLS = "The ClientHello grows to two packets, which a faulty firewall may drop."
_RESTORE = "Restore the earlier configuration and reload."


def key_exchange_line(situation: Situation, new: Choice) -> str | None:
    server = server_for(situation.software)
    if not server or new.name not in server.group_names:
        return None
    return _groups_line(server, [new.name, *_accepted(situation, server)])


def signature_line(situation: Situation, new: Choice) -> str | None:
    if _certificate_blocker(situation, new):
        return None
    return f"openssl genpkey -algorithm {new.name} -out pq.key"


def add_key_exchange(situation: Situation, new: Choice) -> Instructions:
    server, notes, lines = server_for(situation.software), [], {}
    locks_out = f"Nobody. {_FIREWALLS}"
    if not situation.scanned or not situation.scanned.has_tls_1_3:
        notes.append(f"{new.name} needs TLS 1.3. Switch that on, and leave TLS 1.2 as it is.")
    if situation.is_public and new.name != BROWSERS_GROUP:
        notes.append(f"By default, browsers offer {BROWSERS_GROUP} and not {new.name}.")
    if situation.is_mutual:
        notes.append(f"Its clients, and its own outgoing connections, must offer {new.name} too.")
    if server and (line := key_exchange_line(situation, new)):
        if not situation.scanned and situation.is_restricted:
            locks_out = f"{UNLISTED_CLIENTS} {_FIREWALLS}"
        elif not situation.scanned:
            notes.append(
                f"No scan has listed its groups, so the line keeps {server.name}'s defaults as "
                "well. Add any other group that it is configured with today."
            )
        if lost := [each for each in _groups(situation) if each not in server.group_names]:
            locks_out = (
                f"Clients that offer only {listed(lost)}, which pqlab cannot configure in "
                f"{server.name}, unless you copy that from today's list."
            )
        lines = _configured(situation, server, [new.name], [server.snippet(line)], notes)
    return Instructions(
        title=situation.title_of_first_stage(),
        change=f"Offer {new.name} first, and keep today's key exchanges.",
        locks_out=locks_out,
        check=_check(situation, f"{new.name} beside every group that it listed before"),
        rollback=_RESTORE,
        blocker=releases.no_release(server.name, new.name) if server and not lines else None,
        **(lines or {"notes": notes + _library_notes(situation)}),
    )


def add_signature(situation: Situation, new: Choice) -> Instructions:
    server, blocker = server_for(situation.software), _certificate_blocker(situation, new)
    notes, lines = [], {}
    if not blocker:
        notes.append(f"The whole chain, root included, must be {new.name}, from a private CA.")
    may_be_public = situation.is_public or (situation.is_public is None and not situation.is_mutual)
    if may_be_public and not blocker:
        notes.append(BROWSERS)
    if server and not blocker:
        request = Snippet(
            place="A shell, with the server's name for HOST. Your CA signs pq.csr, and you save "
            "the certificate and its intermediates as pq-chain.pem",
            lines=f"{signature_line(situation, new)}\n{_REQUEST}",
        )
        snippets = [request, *filter(None, [server.second_certificate])]
        if not server.second_certificate:
            notes.append("Load it as a second certificate in the program's own settings.")
        if situation.is_mutual:
            notes.append(
                "Trust both today's client root and the new one, in client-roots.pem. Then issue "
                "the clients' new certificates."
            )
            snippets += [server.client_roots("client-roots.pem")] if server.client_roots else []
        lines = _configured(situation, server, [new.name], snippets, notes, of_groups=False)
    whose = "the server and its clients" if situation.is_mutual else "the server"
    return Instructions(
        title="Change certificates",
        change=f"Give {whose} {new.name} certificates beside the classical ones.",
        locks_out="Clients that support ML-DSA but do not trust the new root, since they may be "
        "sent the new certificate. Distribute the root first.",
        check=_check(situation, f"a chain of {new.name} beside the classical one"),
        rollback="Remove the new certificate from the configuration and reload.",
        blocker=blocker,
        **(lines or {"notes": notes + _library_notes(situation)}),
    )


def remove_fallback(situation: Situation) -> Instructions:
    server, signature = server_for(situation.software), situation.new_signature
    changes, lacking, notes, algorithms, snippets = [], [], [], [], []
    blocker, suits_browsers = None, True
    if new := situation.new_key_exchange:
        offered = situation.allowed_key_exchanges
        # A name with a question mark is one that some builds lack.
        sure = [e for e in offered if not server or server.group_names.get(e, "?")[0] != "?"]
        kept = sure or [new.name]
        changes.append(f"accept only TLS 1.3 with {listed(kept)}")
        lacking.append(f"TLS 1.3 with {' or '.join(kept)}")
        suits_browsers = BROWSERS_GROUP in kept
        if server and kept[0] in server.group_names:
            algorithms += kept
            snippets.append(server.snippet(_groups_line(server, kept), server.tls_1_3_only))
        elif server:
            blocker = releases.no_release(server.name, new.name)
    if signature and (waits := _certificate_blocker(situation, signature)):
        notes.append("The classical certificate stays until certificates can be changed.")
        blocker = blocker if changes else waits
    elif signature:
        changes.append("withdraw the classical certificates")
        lacking.append("ML-DSA and the new root")
        suits_browsers = False
        lacking += ["a new certificate of its own"] * situation.is_mutual
        if server:
            algorithms.append(signature.name)
            snippets += filter(None, [server.only_certificate])
            if situation.is_mutual and server.client_roots:
                snippets.append(server.client_roots("pq-root.pem"))
            elif situation.is_mutual:
                notes.append("Trust only the new root for clients' certificates.")
            if not server.only_certificate:
                notes.append("Remove the classical certificate in the program's own settings.")
    notes.append("First log what each client negotiates, until none uses the fallback.")
    lines = {}
    if server and snippets and not blocker:
        lines = _configured(situation, server, algorithms, snippets, notes, of_groups=bool(new))
    change = ", and ".join(changes) or "withdraw the classical certificates"
    return Instructions(
        title="Remove the fallback",
        change=f"{change[0].upper()}{change[1:]}.",
        locks_out=f"Every client that lacks {', or '.join(lacking or ['ML-DSA'])}."
        + _browsers_locked_out(situation, suits_browsers),
        check=_check(situation, "no classical key exchange" if new else "no classical certificate"),
        rollback=f"{_RESTORE} Keep the classical certificate valid until you are sure.",
        blocker=blocker,
        **(lines or {"notes": notes + _library_notes(situation)}),
    )


def _browsers_locked_out(situation: Situation, suits_browsers: bool) -> str:
    if situation.is_public is False or (situation.is_public is None and situation.is_mutual):
        return ""
    return (
        " That includes older browsers." if suits_browsers else " That includes today's browsers."
    )


def _groups(situation: Situation) -> list[str]:
    """Static RSA and a server's own Diffie-Hellman parameters do not depend on the group list."""
    return [
        each.name
        for each in map(identify, situation.key_exchanges)
        if each.known
        and not each.only_family
        and each.family != "RSA"
        and (each.family != "DH" or each.name[3:] in ("2048", "3072", "4096", "6144", "8192"))
    ]


def _accepted(situation: Situation, server: Server) -> list[str]:
    # TLS 1.2 refuses an ECDSA certificate whose curve is not among the groups.
    curves = [each.replace("ECDSA-", "ECDH-") for each in situation.signatures]
    defaults = () if situation.scanned else server.defaults_of(situation.software)
    return situation.not_weaker(["X25519", "ECDH-P256", *_groups(situation), *curves, *defaults])


def _groups_line(server: Server, groups: Sequence[str]) -> str:
    named = [each for each in dict.fromkeys(groups) if each in server.group_names]
    classical = [each for each in named if identify(each).status == "vulnerable"]
    return server.groups_line(
        [server.group_names[each] for each in named if each not in classical],
        [server.group_names[each] for each in classical],
    )


def _certificate_blocker(situation: Situation, new: Choice) -> str | None:
    server = server_for(situation.software)
    if situation.is_public and not situation.is_mutual:
        return BROWSERS
    if identify(new.name).family != "ML-DSA":
        return releases.no_release("a TLS server", f"certificates with {new.name}")
    if server and not server.takes_ml_dsa:
        return releases.no_release(server.name, "ML-DSA certificates in TLS")
    return None


def _configured(
    situation: Situation,
    server: Server,
    algorithms: list[str],
    snippets: list[Snippet],
    notes: list[str],
    of_groups: bool = True,
) -> dict[str, Any]:
    software, needs = situation.software, server.needs(algorithms)
    override = OVERRIDES.get(software.product.name) if software.product else None
    return {
        "configuration": releases.configuration(
            needs, algorithms, snippets, situation.protocol == "tls" and not override
        ),
        "upgrade": releases.upgrade(software, needs),
        "notes": [
            *releases.stand_in_notes(software, server.name),
            *releases.version_notes(software, needs, server.version_command),
            *notes,
            *filter(None, [server.note, override] if of_groups else []),
        ],
    }


def _library_notes(situation: Situation) -> list[str]:
    library = situation.software.library
    if server_for(situation.software) or not library:
        return []
    return [f"pqlab has no configuration for {library.name}, so look in that library's manual."]


def _check(situation: Situation, expected: str) -> str:
    if situation.protocol == "quic":
        return (
            f"A scan does not try QUIC. Scan the same server over TCP, which must list {expected}, "
            "and connect a QUIC client."
        )
    return f"Run `pqlab scan HOST:PORT`, which must list {expected}. Import it to record the stage."
