"""A backup holds the files that agents and users depend on, and nobody else can read it."""

import os
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import Engine, event

from pqlab import server_files
from pqlab.archive import back_up_archive, move_archive, restore_archive
from pqlab.owner_files import owner_token
from pqlab_backend.app import open_state
from pqlab_backend.settings import Settings
from pqlab_core.errors import InputError
from pqlab_workers.files import write_private
from tests.support.archive import measured, read
from tests.support.people import PASSWORD, add_person, signed_in, visitor, with_token
from tests.support.scripted_agent import ScriptedAgent

FILES = {
    "tls/ca.key": b"key",
    "tls/ca.pem": b"certificate",
    "owner-token": b"token",
    "proxy-secret": b"secret",
    "broker-url": b"redis://pqlab:password@127.0.0.1:1/0",
    "packages/agent.whl": b"\0\xff",
}


@pytest.fixture
def backup(api, agent, settings, tmp_path_factory, monkeypatch):
    """Made with an open umask, in an open folder, whose files are checked at each step."""
    measured(api, agent)
    for name, content in FILES.items():
        write_private(settings.data_dir / name, content)
    folder, modes, add = tmp_path_factory.mktemp("open"), set(), server_files.add_to_backup

    def look(*_):
        modes.update(each.stat().st_mode & 0o777 for each in folder.iterdir())

    def add_watched(connection, files):
        connection.set_trace_callback(look)
        add(connection, files)

    monkeypatch.setattr(server_files, "add_to_backup", add_watched)
    event.listen(Engine, "after_execute", look)
    umask = os.umask(0)
    try:
        back_up_archive(settings.data_dir, folder / "backup.db")
        look()
    finally:
        os.umask(umask)
        event.remove(Engine, "after_execute", look)
    assert modes == {0o600}
    monkeypatch.delenv("PQLAB_DATABASE_URL", raising=False)
    return folder / "backup.db"


def test_a_restore_brings_back_the_files_for_their_owner_alone(backup, tmp_path):
    (new := tmp_path / "new").mkdir(mode=0o755)
    assert "1 run and 3 measurements" in restore_archive(backup, new)
    assert server_files.in_folder(new) == FILES
    assert {(new / name).stat().st_mode & 0o777 for name in (*FILES, "pqlab.db")} == {0o600}
    with closing(sqlite3.connect(new / "pqlab.db")) as restored:
        assert restored.execute("PRAGMA table_info(server_files)").fetchall() == []


def test_a_restore_destroys_no_file_and_a_refused_one_changes_none(backup, tmp_path):
    new, own_broker = tmp_path / "new", b"redis://127.0.0.1:2/0"
    write_private(new / "tls/ca.key", "another key")
    write_private(new / "broker-url", own_broker)
    assert "replaced are in" in restore_archive(backup, new)
    assert server_files.in_folder(new) == FILES | {"broker-url": own_broker}
    assert [each.read_text() for each in new.glob("backups/*/tls/*")] == ["another key"]

    write_private(new / "tls/ca.key", "in use")
    with pytest.raises(InputError, match="in use already"):
        restore_archive(backup, new)
    assert (new / "tls/ca.key").read_text() == "in use" and not list(new.glob(".*"))


def test_a_restore_gives_back_no_access_that_was_withdrawn_since_the_backup(
    app, api, agent, settings, tmp_path, monkeypatch, request
):
    ada, stolen = add_person(app, api, "ada", "admin"), ScriptedAgent(app, "stolen")
    people = {name: add_person(app, ada, name, "member") for name in ("bob", "cleo", "dan", "eve")}
    ids = {each["name"]: each["id"] for each in read(ada, "/users")}
    leaked, kept, bobs = (with_token(app, each) for each in (ada, ada, people["bob"]))
    invited = [ada.post("/invitations", json={"name": name}).json() for name in "abcd"]

    def change(name, **fields):
        return ada.patch(f"/users/{ids[name]}", json=fields)

    change("eve", disabled=True).raise_for_status()
    change("eve", disabled=False).raise_for_status()
    back_up_archive(tmp_path, backup := tmp_path / "backup.db")

    ada.delete("/account/tokens/" + str(read(ada, "/account/tokens")[0]["id"])).raise_for_status()
    ada.post(f"/agents/{stolen.id}/revoke").raise_for_status()
    ada.delete(f"/invitations/{read(ada, '/invitations')[0]['id']}").raise_for_status()
    ada.post("/invitations", json={"name": "b"}).raise_for_status()
    newcomer = visitor(app, Authorization=f"Bearer {invited[2]['token']}")
    newcomer.post("/agent/enrol", json={"token": "pqlab_agent_" + "x" * 43}).raise_for_status()
    change("bob", disabled=True).raise_for_status()
    change("cleo", password=f"another {PASSWORD}").raise_for_status()
    change("dan", role="viewer").raise_for_status()
    people["dan"].post("/account/logout").raise_for_status()
    assert change("ada", disabled=True).status_code == 422

    if settings.database_url.startswith("sqlite"):
        said = restore_archive(backup, tmp_path / "new")
    else:
        url = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("PQLAB_DATABASE_URL", url)
        said = move_archive(backup, url, tmp_path / "new")
    assert "stolen stays revoked" in said and "pqlab user reset-password cleo" in said
    app.state.dispatcher.close(), app.state.engine.dispose()
    open_state(app, Settings.from_environment(tmp_path / "new"))

    ended = (leaked, bobs, people["bob"], people["cleo"], people["dan"])
    assert [each.get("/runs").status_code for each in ended] == [401] * 5
    assert kept.get("/runs").is_success and signed_in(app, "eve").get("/runs").is_success
    assert agent.beat().is_success and stolen.beat().json()["error"] == "revoked"
    old_password = {"name": "cleo", "password": PASSWORD}
    assert visitor(app).post("/auth/login", json=old_password).status_code == 401
    assert [each["name"] for each in read(ada, "/invitations")] == ["d"]
    accounts = {each["name"]: (each["role"], each["disabled"]) for each in read(ada, "/users")}
    assert (accounts["bob"], accounts["dan"]) == (("member", True), ("viewer", False))


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_replaced_owner_token_is_not_restored(app, tmp_path):
    leaked = owner_token(tmp_path)
    back_up_archive(tmp_path, backup := tmp_path / "backup.db")
    restore_archive(backup, tmp_path / "before")
    (tmp_path / "owner-token").unlink()
    owner_token(tmp_path)
    restore_archive(backup, tmp_path / "after")
    assert owner_token(tmp_path / "before") == leaked != owner_token(tmp_path / "after")


def test_a_backup_with_a_foreign_file_is_refused(backup, tmp_path):
    with closing(sqlite3.connect(backup)) as connection:
        server_files.add_to_backup(connection, {"tls/../../outside": b""})
    with pytest.raises(InputError, match="no file of a data folder"):
        restore_archive(backup, tmp_path / "new")
    assert not (tmp_path / "outside").exists()
