"""Two people edit one thing. The second to save is refused, and is told what the first saved."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from pqlab_core.readiness.policies import built_in
from tests.support.archive import read
from tests.support.people import add_person
from tests.support.scripted_agent import submit


def a_run(app, api, agent):
    path = f"/runs/{submit(api, agent)[0]}"
    return api, "PATCH", path, lambda: read(api, path), lambda n: {"notes": f"note {n}"}


def an_agent(app, api, agent):
    shown = lambda: read(api, "/agents")[0]  # noqa: E731
    return api, "PATCH", f"/agents/{agent.id}", shown, lambda n: {"labels": [f"rack-{n}"]}


def a_machine(app, api, agent):
    shown = lambda: read(api, "/machines")[0]  # noqa: E731
    return api, "PATCH", f"/machines/{shown()['id']}", shown, lambda n: {"name": f"box-{n}"}


def a_user(app, api, agent):
    admin = add_person(app, api, "ada", "admin")
    add_person(app, admin, "bob", "member")
    shown = lambda: read(admin, "/users")[1]  # noqa: E731
    role = lambda n: {"role": ("viewer", "admin")[n % 2]}  # noqa: E731
    return admin, "PATCH", f"/users/{shown()['id']}", shown, role


def rules(app, api, agent):
    band = {"free_cores": 1, "from_degree": 1, "steps": [{"from_load": 0, "method": "ntt"}]}
    table = lambda n: {"hysteresis_percent": n, "bands": [band]}  # noqa: E731
    return api, "PUT", "/orchestrator/lab/rules", lambda: read(api, "/orchestrator/lab"), table


def a_system(app, api, agent):
    made = api.post("/readiness/systems", json={"name": "Shop"}).raise_for_status().json()
    path = f"/readiness/systems/{made['id']}"
    return api, "PUT", path, lambda: read(api, path), lambda n: {"name": "Shop", "owner": f"o{n}"}


EDITS = {
    "/api/runs/{run_id}": a_run,
    "/api/agents/{agent_id}": an_agent,
    "/api/machines/{machine_id}": a_machine,
    "/api/users/{user_id}": a_user,
    "/api/orchestrator/{agent}/rules": rules,
    "/api/readiness/systems/{system_id}": a_system,
}
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@on_sqlite
def test_every_route_that_edits_is_tried_here(app):
    paths = app.openapi()["paths"]
    assert {path for path, methods in paths.items() if {"put", "patch"} & set(methods)} == {*EDITS}


@pytest.mark.parametrize("edit", EDITS.values())
def test_of_edits_sent_at_once_to_one_version_one_is_saved(app, api, agent, edit):
    client, method, path, shown, change = edit(app, api, agent)
    opened, together = shown()["version"], Barrier(4)

    def save(number, **version):
        return client.request(method, path, json=change(number) | version)

    def race(number):
        together.wait()
        return save(number, version=opened)

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(race, range(4)))
    assert sorted(each.status_code for each in answers) == [200, 409, 409, 409]
    winner = next(number for number, each in enumerate(answers) if each.is_success)
    agent.beat().raise_for_status()
    for saved in (each.json()["saved"] for each in answers if not each.is_success):
        assert saved["version"] == shown()["version"] != opened
        assert change(winner).items() <= saved.get("rules", saved).items()

    save(winner + 1, version=shown()["version"]).raise_for_status()
    if edit is not a_system:  # The release asked for a system's version too.
        save(winner + 2).raise_for_status()


@on_sqlite
def test_restoring_the_measured_rules_spares_an_override_that_was_not_seen(app, api, agent):
    _, _, path, shown, table = rules(app, api, agent)
    seen = api.put(path, json=table(1)).json()["version"]
    api.put(path, json=table(2)).raise_for_status()
    assert api.delete(path, params={"version": seen}).status_code == 409
    assert shown()["rules"] == table(2)
    assert api.delete(path, params={"version": shown()["version"]}).json()["rules"] is None


def test_an_edit_with_no_version_destroys_nothing_that_someone_else_saved(app, api, agent):
    run = f"/runs/{submit(api, agent)[0]}"
    _, _, rules_path, _, table = rules(app, api, agent)
    ada = add_person(app, api, "ada", "admin")
    bob = add_person(app, ada, "bob", "admin")

    def policy(summary):
        own = {"name": "ours", "title": "Ours", "aliases": [], "summary": summary}
        return as_file("ours.json", json.dumps(built_in()[0].model_dump(mode="json") | own))

    for method, path, body in (
        ("PATCH", run, lambda n: {"notes": f"note {n}"}),
        ("PATCH", run, lambda n: {"tags": [f"tag-{n}"]}),
        ("PATCH", run, lambda n: {"title": f"Title {n} (notes)"}),
        ("PUT", rules_path, table),
        ("POST", "/readiness/policies", lambda n: policy(f"Number {n}.")),
    ):
        for number in (1, 2):
            ada.request(method, path, json=body(number)).raise_for_status()
        refused = bob.request(method, path, json=body(3))
        assert (refused.status_code, refused.json()["field"]) == (409, "version")
        seen = {"version": refused.json()["saved"]["version"]}
        bob.request(method, path, json=body(3) | seen).raise_for_status()

    ada.patch(run, json={"notes": "note 3, and more", "tags": ["tag-3", "more"]}).raise_for_status()
    # Adding to a text does not make it one's own.
    assert ada.patch(run, json={"notes": "mine alone"}).status_code == 409
    assert [each.delete(rules_path).status_code for each in (ada, bob)] == [409, 200]
    ada.put(rules_path, json=table(4)).raise_for_status()


def as_file(name, text):
    return {"name": name, "content": base64.b64encode(text.encode()).decode()}


def test_a_policy_replaces_only_the_version_that_was_seen(api):
    def add(summary, **version):
        own = {"name": "ours", "title": "Ours", "aliases": [], "summary": summary}
        text = json.dumps(built_in()[0].model_dump(mode="json") | own)
        return api.post("/readiness/policies", json=as_file("ours.json", text) | version)

    assert [add("First.", version=0).status_code for _ in range(2)] == [201, 201]
    saved = add("Second.", version=0).json()["saved"]
    assert saved["policy"]["summary"] == "First."
    add("Second.", version=saved["version"]).raise_for_status()
    assert add("Third.", version=saved["version"]).status_code == 409
    add("Third.").raise_for_status()


def test_an_import_overwrites_no_system_or_mapping_changed_since_its_preview(api):
    def send(rows, **more):
        sheet = as_file("systems.csv", f"Name,Key exchange,Owner\n{rows}\n")
        return api.post("/readiness/imports", json={"files": [sheet], **more})

    def previewed():
        return send("Shop,X25519,Ada", dry_run=True).raise_for_status().json()["version"]

    layout = send("Shop,X25519,Bob").raise_for_status().json()["tables"][0]["layout"]
    version = previewed()
    send("Shop,X25519,Cleo").raise_for_status()
    assert send("Shop,X25519,Ada", version=version).status_code == 409
    assert read(api, "/readiness/systems/1")["form"]["owner"] == "Cleo"

    version, theirs = previewed(), {layout: {"C": "notes"}}
    send("Mail,X25519,Dan", mappings=theirs).raise_for_status()
    refused = send("Shop,X25519,Ada", version=version, mappings={layout: {"C": "owner"}})
    assert refused.json()["saved"]["mappings"] == theirs

    version = previewed()
    send("Mail,X25519,Eve").raise_for_status()
    send("Shop,X25519,Ada", version=version).raise_for_status()
