from fastapi import APIRouter

from pqlab_backend.accounts import users
from pqlab_backend.accounts.access import ADMINS_ONLY, Calling
from pqlab_backend.accounts.schemas import NewUser, UserChange, UserView
from pqlab_backend.kit.db import Db, Id

router = APIRouter(prefix="/users", tags=["people"], dependencies=ADMINS_ONLY)


@router.get("")
def list_users(session: Db) -> list[UserView]:
    return [UserView.model_validate(each, from_attributes=True) for each in users.everyone(session)]


@router.post("", status_code=201)
def add_user(session: Db, caller: Calling, body: NewUser) -> UserView:
    """On a server with no accounts, the first one turns them on."""
    user = users.add(session, caller, body)
    session.commit()
    return UserView.model_validate(user, from_attributes=True)


@router.patch("/{user_id}")
def change_user(session: Db, caller: Calling, user_id: Id, body: UserChange) -> UserView:
    """A new password, or disabling, ends the user's sessions and API tokens."""
    user = users.change(session, caller, user_id, body)
    session.commit()
    return UserView.model_validate(user, from_attributes=True)
