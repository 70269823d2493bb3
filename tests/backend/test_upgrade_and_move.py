import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import text

from pqlab.archive import move_archive
from pqlab_backend.app import create_app
from pqlab_backend.archive.opening import open_archive
from pqlab_backend.kit.migrate import migrate
from pqlab_backend.kit.tokens import token_hash
from pqlab_backend.settings import Settings, database_url
from pqlab_core.errors import InputError
from tests.support.people import add_person, owner, signed_in, visitor
from tests.support.rows import HOST
from tests.support.scripted_agent import ScriptedAgent, submit

FIRST_SCHEMA = """
INSERT INTO machines (name) VALUES ('pi');
INSERT INTO agents (name, machine_id, token_hash, implementations, created_at)
    VALUES ('pi', 1, :token_hash, '[]', '2026-01-02 03:04:05');
INSERT INTO runs (title, workload, spec, created_at)
    VALUES ('old', 'primitives', :spec, '2026-01-02 03:04:05');
INSERT INTO jobs (run_id, agent_id, role, status, attempt, cancel_requested, progress)
    VALUES (1, 1, 'solo', 'queued', 0, false, 0)
"""


def test_an_upgrade_backs_up_first_and_keeps_enrolments_and_queued_jobs(settings, tmp_path):
    app = create_app(settings)
    values = {"token_hash": token_hash("old"), "spec": json.dumps({"algorithms": ["X25519"]})}
    with app.state.engine.begin() as connection:
        migrate(connection, "0001")
        for statement in FIRST_SCHEMA.split(";"):
            connection.execute(text(statement), values)

    for _ in range(2):
        open_archive(app.state.engine, tmp_path)

    [backup] = (tmp_path / "backups").iterdir()
    with closing(sqlite3.connect(backup)) as saved:
        query = "SELECT version_num, title FROM alembic_version, runs"
        assert saved.execute(query).fetchall() == [("0001", "old")]
    agent = visitor(app, Authorization="Bearer old")
    assert agent.post("/agent/heartbeat", json={}).json()["waiting"] == [1]
    claim = agent.post(
        "/agent/jobs/1/claim", json={"host": HOST.model_dump(), "woken_by": "celery"}
    )
    assert claim.json()["attempt"] == 1
    app.state.engine.dispose()


def everything_shown(client):
    pages = ["/runs", "/compare", "/jobs/1/document", "/runs/1/measurements", "/users"]
    return {page: client.get(page).raise_for_status().json() for page in pages}


def test_an_embedded_archive_moves_to_postgresql_whole(tmp_path, postgres):
    settings = Settings.from_environment(tmp_path)
    embedded = create_app(settings)
    open_archive(embedded.state.engine, tmp_path)
    admin = add_person(embedded, owner(embedded), "root", "admin")
    agent = ScriptedAgent(embedded, "lab")
    _, job = submit(admin)
    agent.claim(job)
    for medians in ([10], [10, 2**40]):
        agent.upload(job, medians, notes=["naïve 'text' \\ \U0001f512"])
    agent.finish(job)

    target = postgres.new_database()
    assert "1 run and 3 measurements" in move_archive(tmp_path, target)

    moved = create_app(replace(settings, database_url=database_url(target)))
    there = signed_in(moved, "root")
    assert everything_shown(there) == everything_shown(admin)
    assert submit(there) == (2, 2)
    with pytest.raises(InputError, match="choose an empty database"):
        move_archive(tmp_path, target)
    moved.state.engine.dispose()


def test_a_wrong_source_or_target_is_named_without_its_password(tmp_path, postgres):
    (junk := tmp_path / "junk.db").write_text("not a database, though long enough for a header" * 9)
    (empty := tmp_path / "empty.db").touch()
    for source, target, cause in (
        (tmp_path, postgres.url(), "holds no SQLite archive"),
        (junk, postgres.url(), "not a database"),
        (empty, postgres.url(), "no pqlab archive"),
        (empty, postgres.url("absent"), "does not exist"),
        (empty, f"mysql://pqlab:{postgres.password}@127.0.0.1/x", "must look like postgresql://"),
    ):
        with pytest.raises(InputError, match=cause) as raised:
            move_archive(source, target)
        assert postgres.password not in str(raised.value)
