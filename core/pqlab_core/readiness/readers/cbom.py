"""Reads a CycloneDX CBOM (1.6 or 1.7), or the older form that IBM defined."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime

from pqlab_core.errors import InputError, quoted
from pqlab_core.readiness.algorithms import (
    IdentifiedAlgorithm,
    algorithms_in,
    without_implied,
)
from pqlab_core.readiness.algorithms.identity import unrecognised
from pqlab_core.readiness.inventory import (
    MAX_ALGORITHMS,
    MAX_ASSETS,
    Asset,
    CertificateFacts,
    ParsedInventory,
    System,
)
from pqlab_core.readiness.readers.cbom_component import (
    Component,
    Json,
    child,
    is_half,
    members,
    objects,
    properties,
    reference,
    refined,
    text,
    word,
)
from pqlab_core.readiness.sanitising import label
from pqlab_core.readiness.uses import ROLES
from pqlab_core.readiness.wording import counted, listed

# How far a key is followed to the key that it was made from.
_KEY_GENERATIONS = 4


def read(source: str, document: Json, system: str | None) -> ParsedInventory:
    if word(form := text(document.get("bomformat"))) not in ("cyclonedx", "cbom", ""):
        raise InputError(f"bomFormat is {quoted(form)}, not CycloneDX")
    subject = child(child(document, "metadata"), "component")
    top = [*objects(subject.get("components")), *objects(document.get("components"))]
    exported = [each for each in top if properties(each, "pqlab:system")]
    if exported and len(exported) == len(top):
        return ParsedInventory(
            source=source, form="cbom", systems=[_exported(each) for each in exported]
        )

    found = list(_cryptographic(top, None))
    if not found:
        raise InputError("this BOM lists no cryptographic assets; it may be a plain SBOM")
    if len(found) > MAX_ASSETS:
        raise InputError(f"there are {len(found):,} assets; the limit is {MAX_ASSETS:,}")
    components = {id(given): Component(given) for given, _ in found}
    links = _links(document, list(components.values()))
    for given, parent in found:
        if parent is not None:
            links[id(components[id(parent)])].append(components[id(given)])
    _resolve(list(components.values()), links)

    described = _subject(document, subject)
    name = system or described or source.rpartition(".")[0] or source
    notes = []
    if halves := _fold_halves(document, list(components.values()), links):
        notes.append(
            f"Only a hybrid uses {listed(halves)}, so each is judged as that hybrid. If one is "
            "also used alone, list that use."
        )
    if broken := sum(None in links[id(each)] for each in components.values()):
        notes.append(f"There are dangling references in {counted(broken, 'asset')}.")
    assets = [_asset(each, number) for number, each in enumerate(components.values(), 1)]
    return ParsedInventory(
        source=source,
        form="cbom",
        origin=label(f"CBOM of {described}") if described else None,
        systems=[System(name=name, assets=assets)],
        notes=notes,
    )


def _cryptographic(given: list[Json], parent: Json | None) -> Iterator[tuple[Json, Json | None]]:
    for each in given:
        is_asset = "cryptoproperties" in each or word(text(each.get("type"))).startswith("crypto")
        if is_asset:
            yield each, parent
        yield from _cryptographic(objects(each.get("components")), each if is_asset else None)


def _subject(document: Json, subject: Json) -> str:
    repository = next(iter(properties(child(document, "metadata"), "gitUrl")), "")
    return text(subject.get("name")) or repository.rstrip("/").split("/")[-1].removesuffix(".git")


def _links(document: Json, components: list[Component]) -> dict[int, list[Component | None]]:
    """What each component uses. None stands for a reference that leads nowhere."""
    by_ref = {each.ref: each for each in components if each.ref}
    links: dict[int, list[Component | None]] = defaultdict(list)
    for each in components:
        links[id(each)] += [by_ref.get(ref) for ref in each.references]
    for edge in objects(document.get("dependencies")):
        if user := by_ref.get(reference(edge.get("ref"))):
            used = map(reference, members(edge.get("dependson")))
            links[id(user)] += [by_ref[ref] for ref in used if ref in by_ref]
    return links


def _resolve(components: list[Component], links: dict[int, list[Component | None]]) -> None:
    """In a fixed number of passes, so that a cycle of references does no harm."""
    of_kind = defaultdict(list)
    for each in components:
        each.algorithms = each.own_algorithms()
        roles = {one.roles[0] if one.confined else None for one in each.algorithms if one.roles}
        if each.kind != "protocol" and each.role is None and len(roles) == 1:
            [each.role] = roles
        of_kind[each.kind].append(each)
    for key in of_kind["key"]:
        for used in filter(None, links[id(key)]):
            if used.kind == "algorithm":
                _learn_from_key(used, key)
    for algorithm in of_kind["algorithm"]:
        if not algorithm.algorithms:
            algorithm.algorithms = _from_parts(algorithm, links[id(algorithm)])
    for _ in range(_KEY_GENERATIONS):
        for key in of_kind["key"]:
            _inherit(key, links[id(key)])
    for each in of_kind["certificate"]:
        # It has both a key and a signature, and one says nothing of the other.
        each.incomplete = len(links[id(each)]) + sum(bool(one.roles) for one in each.algorithms) < 2
        _inherit(each, links[id(each)])
    for each in of_kind["protocol"]:
        _inherit(each, links[id(each)])
        # A TLS 1.3 suite names no key exchange, so ciphers and certificates alone say too little.
        each.incomplete |= not any("key_exchange" in one.roles for one in each.algorithms)
        each.incomplete |= each.has_unnamed_suite


def _learn_from_key(algorithm: Component, key: Component) -> None:
    if not algorithm.algorithms:
        algorithm.algorithms = [each for each in key.algorithms if each.public_key]


def _from_parts(algorithm: Component, parts: list[Component | None]) -> list[IdentifiedAlgorithm]:
    """A combiner whose own name says nothing is what it combines."""
    if word(algorithm.detail("primitive")) == "combiner":
        used = (each for part in parts[:8] if part for each in part.algorithms)
        if names := [each.canonical() for each in used if each.public_key]:
            return list(algorithms_in("+".join(names)))
    return [unrecognised(algorithm.name)]


def _fold_halves(
    document: Json, components: list[Component], links: dict[int, list[Component | None]]
) -> list[str]:
    """Gives a hybrid's algorithm to each half that nothing else uses, and returns their names."""
    users: dict[int, list[Component]] = defaultdict(list)
    for each in components:
        for used in filter(None, links[id(each)]):
            users[id(used)].append(each)
    assets = {each.ref for each in components}
    used_by_software = {
        reference(ref)
        for edge in objects(document.get("dependencies"))
        if reference(edge.get("ref")) not in assets
        for ref in members(edge.get("dependson"))
    }
    folded = []
    for part in components:
        if part.kind != "algorithm" or len(part.algorithms) != 1 or part.ref in used_by_software:
            continue
        hybrids = [_hybrid_of(part, user) for user in users[id(part)]]
        if hybrids and all(hybrids):
            part.algorithms = list(dict.fromkeys(filter(None, hybrids)))
            folded.append(part.name)
    return list(dict.fromkeys(folded))


def _hybrid_of(part: Component, user: Component) -> IdentifiedAlgorithm | None:
    # A part that a scanner also met somewhere else has a use of its own.
    if user.kind != "algorithm" or not set(part.places) <= set(user.places):
        return None
    return next((each for each in user.algorithms if is_half(part.algorithms[0], each)), None)


def _inherit(user: Component, used: list[Component | None]) -> None:
    found = dict.fromkeys(user.algorithms)
    for each in used:
        user.incomplete |= each is None or each.incomplete or not each.algorithms
        if each:
            # A protocol has both roles, so its certificate's RSA must keep its own.
            role = each.role if user.kind == "protocol" and each.role in ROLES else None
            found |= {one.confined_to(role) if role else one: None for one in each.algorithms}
            if user.kind == "key" and user.role in (None, "other") and each.role:
                user.role = each.role
        if len(found) > MAX_ALGORITHMS:
            raise InputError(
                f"{quoted(user.name)} is over the limit of {MAX_ALGORITHMS} algorithms"
            )
    if user.kind == "key":
        size = user.detail("size")
        found = {refined(each, user.role, size): None for each in found}
        user.incomplete = None in used
    # A certificate's key says nothing of its issuer's.
    user.algorithms = list(found) if user.kind == "certificate" else without_implied(list(found))


def _asset(component: Component, number: int) -> Asset:
    return Asset(
        name=component.name,
        kind=component.kind,
        key=label(component.ref) or label(f"{number}/{component.name}"),
        algorithms=[each.canonical(component.role) for each in component.algorithms],
        role=component.role,
        incomplete=component.incomplete,
        location=label(next(iter(component.places), "")) or None,
        certificate=_certificate(component) if component.kind == "certificate" else None,
    )


def _certificate(component: Component) -> CertificateFacts:
    not_after = None
    with suppress(ValueError, OverflowError):
        not_after = date.fromisoformat((given := component.detail("notvalidafter"))[:10])
        # In UTC, as the certificate itself has it.
        if (moment := datetime.fromisoformat(given)).tzinfo:
            not_after = moment.astimezone(UTC).date()
    return CertificateFacts(
        subject=component.detail("subjectname") or None,
        issuer=component.detail("issuername") or None,
        not_after=not_after,
    )


def _exported(system: Json) -> System:
    """A system of pqlab's own export, whose properties say exactly what each asset was."""
    if not text(system.get("name")):
        raise InputError("a component marked pqlab:system has no name")
    assets = [
        {
            "name": each.get("name"),
            "kind": Component(each).kind,
            "algorithms": properties(each, "pqlab:algorithm"),
            **{
                field: value
                for field in ("key", "role", "incomplete", "location", "source")
                for value in properties(each, f"pqlab:{field}")
            },
        }
        for each in objects(system.get("components"))
        if properties(each, "pqlab:key")
    ]
    return System.model_validate({"name": system.get("name"), "assets": assets})
