"""Finding, describing, repeating and deleting runs."""

import json
from datetime import UTC, datetime, timedelta

from alembic import command
from sqlalchemy import func, select, text, update

from pqlab_backend.jobs.models import Job
from pqlab_backend.kit.db import Base, connect, now, open_session
from pqlab_backend.kit.migrate import alembic_config, upgrade
from pqlab_backend.runs.deletion import purge_overdue
from pqlab_backend.runs.models import Run, RunTerm
from pqlab_core.ssh.spec import SSH_PROGRAMS
from tests.support.archive import found, imported, measured, read
from tests.support.people import add_person
from tests.support.scripted_agent import ScriptedAgent, submit


def change(app, model, key, **values):
    with app.state.engine.begin() as connection:
        connection.execute(update(model).where(model.id == key).values(**values))


def test_runs_are_found_by_each_filter_and_repeated(app, api, agent):
    pi = ScriptedAgent(app, "pi")
    kem, classical = measured(api, agent), measured(api, pi, algorithm="X25519", library="aws-lc")
    old = imported(api, machine="attic")["run_id"]
    queued, _ = submit(api, agent, algorithms=["X25519"])
    notes = "ÉTÉ: 100% <b>fan_off</b>'; --"
    edited = api.patch(
        f"/runs/{kem}", json={"notes": notes, "tags": ["Nightly", " nightly", "a,b"]}
    )
    assert (edited.json()["notes"], edited.json()["tags"]) == (notes, ["a,b", "nightly"])
    change(app, Run, kem, created_at=datetime(2025, 3, 4, 23, 30, tzinfo=UTC), created_by="ada")

    for filters, expected in [
        ({}, [queued, old, classical, kem]),
        ({"algorithm": "mlkem768"}, [old, kem]),
        ({"algorithm": "X25519"}, [queued, classical]),
        ({"algorithm": "X25519", "agent": "pi"}, [classical]),
        ({"agent": ["pi", "attic"]}, [old, classical]),
        ({"library": "aws-lc"}, [classical]),
        ({"tag": "NIGHTLY"}, [kem]),
        ({"person": "ada"}, [kem]),
        ({"q": "été nightly"}, [kem]),
        ({"q": "%"}, [kem]),
        ({"q": "ML_KEM"}, []),
        ({"q": "x25519"}, [queued, classical]),
        ({"q": str(old)}, [old]),
        ({"since": "2025-03-04", "until": "2025-03-04"}, [kem]),
        ({"until": "2025-03-05T00:00:00+01:00"}, []),
        ({"algorithm": "X25519", "limit": 1, "before": queued}, [classical]),
    ]:
        assert found(api, **filters) == expected, filters
    assert read(api, "/runs", algorithm="X25519", limit=1)["next_before"] == queued
    assert read(api, "/runs/filters") == {
        "algorithm": ["ML-KEM-768", "X25519"],
        "agent": ["attic", "lab", "pi"],
        "library": ["aws-lc", "liboqs"],
        "tag": ["a,b", "nightly"],
        "person": ["ada"],
        "deleted": 0,
    }
    for bad in ({"since": "soon"}, {"q": "\0"}, {"since": "0001-01-01T00:00:00+05:00"}):
        assert api.get("/runs", params=bad).status_code == 422
    for bad in ({"title": " "}, {"tags": ["x" * 41]}, {"tags": list("abcdefghijklmnopqrstu")}):
        assert api.patch(f"/runs/{kem}", json=bad).json()["field"] in bad

    first, again = read(api, f"/runs/{classical}"), api.post(f"/runs/{classical}/rerun").json()
    assert (again["jobs"][0]["agent"], again["title"]) == ("pi", first["title"])
    assert again["spec"] != first["spec"] == again["spec"] | {"seed": first["spec"]["seed"]}
    moved = api.post(f"/runs/{classical}/rerun", json={"agents": ["lab"], "same_seed": True}).json()
    assert (moved["jobs"][0]["agent"], moved["spec"]) == ("lab", first["spec"])
    assert "is an import" in api.post(f"/runs/{old}/rerun").json()["detail"]


def test_a_deleted_run_feeds_nothing_comes_back_whole_and_is_purged_in_time(app, api, agent):
    def table_sizes():
        with app.state.engine.connect() as connection:
            return {
                name: connection.scalar(select(func.count()).select_from(table))
                for name, table in Base.metadata.tables.items()
                if name not in ("audit_events", "runs")
            }

    kept = measured(api, agent, 1000)
    shared = ["/runs", "/compare", "/compare/contenders", "/history/subjects"]
    shared.append("/history?algorithm=ML-KEM-768&machine=lab")
    without, sizes = [api.get(path).json() for path in shared], table_sizes()
    run = measured(api, agent, 2000)
    api.patch(f"/runs/{run}", json={"notes": "hot day", "tags": ["odd"]})
    row = read(api, f"/runs/{run}/measurements")[0]
    own = [f"/runs/{run}", f"/runs/{run}/measurements", f"/jobs/{row['job_id']}/document"]
    own += [f"/measurements/{row['id']}", f"/measurements/{row['id']}/samples"]
    whole = [api.get(path).json() for path in shared + own]
    assert whole[1] != without[1]

    assert api.post(f"/runs/{run}/purge").status_code == 409
    deleted = api.delete(f"/runs/{run}").json()["deleted"]
    at, purge_at = (datetime.fromisoformat(deleted[name]) for name in ("at", "purge_at"))
    assert purge_at - at == timedelta(days=30)
    assert [api.get(path).json() for path in shared] == without
    for path in [*own, f"/compare?run={run}"]:
        assert api.get(path).json()["error"] == "deleted", path
    assert (found(api, deleted=True), read(api, "/runs/filters")["tag"]) == ([run], [])
    assert api.post(f"/runs/{run}/restore").is_success
    assert [api.get(path).json() for path in shared + own] == whole

    api.delete(f"/runs/{run}")
    for days, restorable in ((29, [run]), (31, [])):
        change(app, Run, run, deleted_at=now() - timedelta(days=days))
        with open_session(app.state.engine) as session:
            purge_overdue(session)
        assert found(api, deleted=True) == restorable
    assert table_sizes() == sizes
    assert "deleted for good on" in api.post(f"/runs/{run}/restore").json()["detail"]
    assert measured(api, agent) > run > kept


def test_deletion_neither_loses_nor_doubles_results(app, api, agent):
    waiting, job = submit(api, agent)
    assert "cancel it first" in api.delete(f"/runs/{waiting}").json()["detail"]
    agent.claim(job)
    agent.upload(job, [100, 100, 100])
    change(app, Job, job, status="failed")  # As when the server gives up on a silent agent.
    api.delete(f"/runs/{waiting}").raise_for_status()
    agent.finish(job)
    api.post(f"/runs/{waiting}/restore").raise_for_status()
    assert read(api, "/compare")["entries"] == []

    here = measured(api, agent)
    document = read(api, f"/jobs/{read(api, f'/runs/{here}')['jobs'][0]['id']}/document")
    for row in document["measurements"]:
        row["samples"] = None  # The scripted agent sent only some.
    for first, again in (
        (imported(api)["run_id"], lambda: imported(api)),
        (here, lambda: imported(api, json.dumps(document))),
    ):
        api.delete(f"/runs/{first}")
        second = again()
        assert second["added"]
        assert "count twice" in api.post(f"/runs/{first}/restore").json()["detail"]
        api.delete(f"/runs/{second['run_id']}")
        assert api.post(f"/runs/{first}/restore").is_success
        assert again() == second | {"run_id": first, "added": False}


def test_members_change_their_own_and_admins_any_and_all_is_audited(app, api, agent):
    admin = add_person(app, api, "root", "admin")
    ada, bob = (add_person(app, admin, name, "member") for name in ("ada", "bob"))
    run = f"/runs/{measured(ada, agent)}"
    saved = "/saved/" + ada.post("/saved", json={"title": "Mine"}).json()["id"]
    for person, method, path, body in [
        (ada, "PATCH", run, {"notes": "mine"}),
        (ada, "DELETE", run, None),
        (admin, "POST", f"{run}/restore", None),
        (admin, "DELETE", run, None),
        (ada, "POST", f"{run}/purge", None),
        (ada, "DELETE", saved, None),
    ]:
        assert bob.request(method, path, json=body).status_code == 403, path
        assert person.request(method, path, json=body).is_success, path
    trail = [(each["actor"], each["action"]) for each in read(admin, "/audit")["events"]]
    assert trail[6::-1] == [
        ("ada", "comparison.save"),
        ("ada", "run.edit"),
        ("ada", "run.delete"),
        ("root", "run.restore"),
        ("root", "run.delete"),
        ("ada", "run.purge"),
        ("ada", "comparison.delete"),
    ]


def test_an_upgrade_makes_earlier_runs_searchable(settings):
    engine = connect(settings.database_url)
    with engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0002")
        for statement in (
            "machines (id, name) VALUES (1, 'desk')",
            """agents (id, name, machine_id, token_hash, labels, paused, created_at,
                implementations, workloads, capabilities)
                VALUES (1, 'lab', 1, '', '[]', false, :at, '[]', '[]', '[]')""",
            "runs (id, title, workload, spec, created_at) VALUES (1, 'ÉTÉ', 'tls', :spec, :at)",
            """jobs (id, run_id, agent_id, role, status, attempt, attempt_limit, reserved,
                cancel_requested, progress)
                VALUES (1, 1, 1, 'solo', 'finished', 1, 3, false, false, 1)""",
            "series VALUES (1, 'key', 1, 'tls', 'both', 'handshake', 'rustls')",
            """measurements (job_id, attempt, cell, sequence, series_id, fingerprint, status,
                accepted, final, "row", created_at)
                VALUES (1, 1, '', 1, 1, '', 'ok', true, true, '{}', :at)""",
        ):
            values = {"at": "2025-01-01", "spec": '{"kex": ["X25519"], "sig": ["Ed25519"]}'}
            connection.execute(text(f"INSERT INTO {statement}"), values)
    upgrade(engine)
    with engine.connect() as connection:
        assert connection.scalar(select(Run.search_text)) == "été"
        assert sorted(connection.execute(select(RunTerm.kind, RunTerm.value))) == [
            ("agent", "lab"),
            ("algorithm", "Ed25519"),
            ("algorithm", "X25519"),
            ("library", "rustls"),
        ]
    engine.dispose()


def test_an_ssh_run_is_found_by_its_host_key(api, agent):
    programs = {"name": SSH_PROGRAMS, "title": "OpenSSH", "available": True, "detail": ""}
    agent.hello(capabilities=[programs])
    body = {"spec": {"workload": "ssh", "host_keys": ["ssh-ed25519"]}, "agents": [agent.name]}
    run = api.post("/runs", json=body).raise_for_status().json()["id"]
    assert found(api, algorithm="ssh-ed25519") == [run]
    assert "ssh-ed25519" in read(api, "/runs/filters")["algorithm"]
