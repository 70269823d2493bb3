"""One's own account. It takes a session, so a leaked API token cannot make more."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from pqlab_backend import audit
from pqlab_backend.accounts import credentials, passwords, throttle, users
from pqlab_backend.accounts.access import SESSION_COOKIE, Calling
from pqlab_backend.accounts.models import Credential, rank
from pqlab_backend.accounts.schemas import (
    CurrentUser,
    IssuedToken,
    NewToken,
    PasswordChange,
    TokenView,
)
from pqlab_backend.accounts.session_endpoints import start_session
from pqlab_backend.kit.db import Db, Id
from pqlab_backend.kit.errors import ForbiddenError, NotFoundError
from pqlab_core.errors import InputError

router = APIRouter(prefix="/account", tags=["people"])
MAX_TOKENS = 100


async def _own_session(caller: Calling) -> Credential:
    if caller.credential is None or caller.credential.kind != "session":
        raise ForbiddenError("this needs a person signed in with a password")
    return caller.credential


OwnSession = Annotated[Credential, Depends(_own_session)]


@router.post("/logout", status_code=204)
def log_out(response: Response, session: Db, caller: Calling, own: OwnSession) -> None:
    credentials.end(session, own)
    audit.record(session, caller, "session.end", own.user.name)
    session.commit()
    response.delete_cookie(SESSION_COOKIE)


@router.post("/password")
def change_password(
    request: Request,
    response: Response,
    session: Db,
    caller: Calling,
    own: OwnSession,
    body: PasswordChange,
) -> CurrentUser:
    """Ends every session, and starts a new one."""
    user = own.user
    with throttle.attempt(request, session, user.name, user):
        if not passwords.matches(body.current_password, user.password_hash):
            raise ForbiddenError("the current password is wrong")
    users.replace_password(session, user, passwords.hash_password(body.password))
    credentials.end_all(session, user, "session")
    audit.record(session, caller, "user.change_password", user.name)
    return start_session(request, response, session, user)


@router.get("/tokens")
def list_tokens(session: Db, own: OwnSession) -> list[TokenView]:
    return [_view(each) for each in credentials.tokens_of(session, own.user)]


@router.post("/tokens", status_code=201)
def create_token(session: Db, caller: Calling, own: OwnSession, body: NewToken) -> IssuedToken:
    role = body.role or min(caller.role, "member", key=rank)
    caller.require(role)
    if len(credentials.tokens_of(session, own.user)) >= MAX_TOKENS:
        raise InputError(f"you have the limit of {MAX_TOKENS} tokens; delete one first")
    life = timedelta(days=body.days)
    credential, token = credentials.issue(session, own.user, "token", body.name, role, life)
    audit.record(session, caller, "token.create", f"{body.name} as {role}")
    session.commit()
    return IssuedToken(**dict(_view(credential)), token=token)


@router.delete("/tokens/{token_id}", status_code=204)
def delete_token(session: Db, caller: Calling, own: OwnSession, token_id: Id) -> None:
    by_id = {each.id: each for each in credentials.tokens_of(session, own.user)}
    if token_id not in by_id:
        raise NotFoundError(f"you have no token {token_id}")
    credentials.end(session, by_id[token_id])
    audit.record(session, caller, "token.delete", by_id[token_id].name)
    session.commit()


def _view(credential: Credential) -> TokenView:
    return TokenView.model_validate(credential, from_attributes=True)
