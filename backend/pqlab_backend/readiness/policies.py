"""The policies that a team adds to those that ship."""

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from pqlab_backend import audit
from pqlab_backend.accounts.access import Caller
from pqlab_backend.kit.db import locked
from pqlab_backend.kit.errors import ConflictError, NotFoundError
from pqlab_backend.kit.versions import check_version, version_needed
from pqlab_backend.readiness.models import StoredPolicy
from pqlab_core.errors import InputError, quoted
from pqlab_core.readiness.policies import Policy, built_in, read_policy
from pqlab_core.readiness.sanitising import folded

MAX_POLICIES = 100


def added(session: Session) -> list[Policy]:
    documents = session.scalars(select(StoredPolicy.document).order_by(StoredPolicy.name))
    return [Policy.model_validate(each) for each in documents]


def add(
    session: Session, caller: Caller, file_name: str, data: bytes, version: int | None
) -> Policy:
    """One of the same name is replaced."""
    policy = read_policy(file_name, data)
    own = {folded(policy.name), folded(policy.title)}
    for shipped in built_in():
        if own & set(map(folded, (shipped.name, shipped.title, *shipped.aliases))):
            raise ConflictError(
                f"{shipped.title} ships with pqlab; give yours its own name and title"
            )
    by_name = {each.name: each for each in locked(session, StoredPolicy)}
    if policy.name not in by_name and len(by_name) >= MAX_POLICIES:
        raise InputError(f"a team is limited to {MAX_POLICIES} policies of its own")
    stored = by_name.get(policy.name) or StoredPolicy(name=policy.name)
    document = policy.model_dump(mode="json")
    if policy.name in by_name and stored.document != document:
        subject, saved = f"the policy {policy.name}", {"policy": stored.document}
        check_version(version, subject, saved)
        of_policy = audit.AuditEvent.subject == policy.name
        if version is None and audit.last_was_by_another(session, caller, "policy.add", of_policy):
            raise version_needed(subject, saved)
    stored.document = document
    session.add(stored)
    audit.record(session, caller, "policy.add", policy.name)
    try:
        session.commit()
    except IntegrityError:
        raise ConflictError(f"someone else has just added {policy.name}") from None
    return policy


def remove(session: Session, caller: Caller, name: str) -> None:
    stored = next(
        (each for each in session.scalars(select(StoredPolicy)) if each.name == name), None
    )
    if stored is None:
        raise NotFoundError(f"no added policy is named {quoted(name)}")
    session.delete(stored)
    audit.record(session, caller, "policy.remove", name)
    session.commit()
