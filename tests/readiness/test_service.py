from datetime import date
from importlib.resources import files
from unittest.mock import patch

import pytest
from sqlalchemy import update

from pqlab_backend.kit.db import Base
from pqlab_backend.readiness import evidence, inventory, views
from pqlab_backend.readiness.models import Snapshot, StoredSystem
from pqlab_backend.tasks import queue
from pqlab_core.protocol import Hello
from pqlab_core.ssh.row import SshRow
from pqlab_core.tls.row import Site, SiteCertificate
from tests.backend.conftest import api, app, settings  # noqa: F401
from tests.readiness.support import certificate, handshake_row
from tests.support.handshakes import HYBRID
from tests.support.runs import second_run_fails
from tests.support.scripted_agent import ScriptedAgent, with_samples
from tests.support.uploads import as_file

# ruff: noqa: F811

SHEET = "Name,Use,Kex,Auth,Client,Server,Link\nShop,TLS,X25519,ML-DSA-65,lab,lab,ideal\n"
ON_RUSTLS = SHEET.replace("Link", "Link,Software").replace("ideal", "ideal,rustls")


def tls_agent(app, name):
    made = ScriptedAgent(app, name)
    hello = Hello(host=made.host, implementations=[], workloads=["primitives", "tls", "ssh"])
    made.http.post("/hello", json=hello.model_dump()).raise_for_status()
    return made


@pytest.fixture
def agent(app):
    return tls_agent(app, "lab")


def upload(api, *contents, **more):
    given = [as_file(f"file{number}", data) for number, data in enumerate(contents)]
    return api.post("/readiness/imports", json={"files": given, **more})


def get(api, path, **params):
    return api.get(f"/readiness/{path}", params=params).raise_for_status().json()


def deliver(agent, job, rows):
    ended = [
        row.model_copy(update={"conditions": {"link": row.link_name}, "stop_reason": "iterations"})
        for row in rows
    ]
    agent.send(job, with_samples(ended)).raise_for_status()


def test_a_preview_stores_nothing_and_a_second_import_doubles_nothing(api):
    assert upload(api, SHEET, dry_run=True).json()["changes"][0]["action"] == "added"
    assert get(api, "portfolio")["systems"] == []
    upload(api, SHEET).raise_for_status()
    assert upload(api, SHEET).json()["changes"][0]["action"] == "unchanged"
    assert (
        upload(api, SHEET.replace("X25519", "ML-KEM-768")).json()["changes"][0]["action"]
        == "changed"
    )
    summary = get(api, "portfolio")["summary"]
    assert (summary["systems"], summary["assets"], summary["states"]["ready"]) == (1, 2, 1)
    assert get(api, "portfolio", policy="cnsa-2.0")["systems"][0]["state"] == "non_compliant"


def test_one_bad_file_imports_nothing(api):
    refusal = upload(api, SHEET, "Name,Devices\nA,1\nB,lots")
    assert refusal.status_code == 422
    assert refusal.json()["detail"].startswith("file1: line 3, column B (Devices)")
    assert get(api, "portfolio")["systems"] == []


def test_uploads_may_pass_one_mebibyte_but_not_the_limit(api):
    assert (
        upload(api, SHEET + " " * 100_000 + "\n" * 5 + (" " * 100_000 + "\n") * 15).status_code
        == 200
    )
    refusal = api.post("/readiness/imports", content=b" " * (32 * 2**20 + 1))
    assert (refusal.status_code, "32 MiB" in refusal.text) == (413, True)


def test_a_private_key_reaches_neither_a_reply_nor_the_database(api, app):
    pem, private = certificate()
    replies = [
        upload(api, private + pem),
        upload(api, private),
        api.post("/readiness/systems", json={"name": "A", "notes": private.decode()}),
        api.get("/readiness/exports/json"),
        api.post("/readiness/imports/columns", json={"files": [as_file("a.csv", private)]}),
    ]
    assert [each.status_code for each in replies] == [200, 422, 422, 200, 200]
    assert private.splitlines()[2][:30] not in replies[-1].content
    with app.state.engine.connect() as connection:
        tables = Base.metadata.tables.values()
        stored = str([list(map(tuple, connection.execute(t.select()))) for t in tables]).encode()
    assert b"shop.example" in stored
    assert private.splitlines()[2] not in stored + b"".join(each.content for each in replies)


def test_the_form_keeps_imported_assets_and_refuses_a_stale_edit(api):
    upload(api, certificate()[0]).raise_for_status()
    page = get(api, "systems/1")
    edit = page["form"] | {
        "version": page["version"],
        "key_exchange": "mlkem768",
        "owner": "A\x00nn",
    }
    api.put("/readiness/systems/1", json=edit).raise_for_status()
    assert api.put("/readiness/systems/1", json=edit).status_code == 409
    page = get(api, "systems/1")
    assert [each["algorithms"] for each in page["assets"]] == [["ECDSA-P384"], ["ML-KEM-768"]]
    assert page["form"]["owner"] == "A nn"
    assert api.post("/readiness/systems", json={"name": "SHOP.example"}).status_code == 409
    overlong = api.post("/readiness/systems", json={"name": "B", "key_exchange": "x" * 300})
    assert (overlong.status_code, overlong.json()["field"]) == (422, "key_exchange")
    api.delete("/readiness/systems/1/assets", params={"key": page["assets"][0]["key"]})
    assert get(api, "systems/1")["asset_count"] == 1
    api.delete("/readiness/systems/1").raise_for_status()
    assert api.post("/readiness/systems", json={"name": "Next"}).json() == {"id": 2}


def test_progress_keeps_the_last_state_of_each_day(api, app):
    upload(api, SHEET)
    with app.state.engine.begin() as connection:
        connection.execute(update(Snapshot).values(day=date(2026, 1, 1)))
    upload(api, SHEET.replace("X25519", "Homebrew"))
    upload(api, SHEET.replace("X25519", "X25519MLKEM768"))
    days = [{s for s, n in day["counts"].items() if n} for day in get(api, "portfolio")["progress"]]
    assert days == [{"vulnerable"}, {"hybrid"}]


def test_a_hybrid_beside_its_fallback_counts_as_progress(api, app):
    form = {"use": "tls", "key_exchange": "X25519MLKEM768, X25519", "authentication": "RSA-2048"}
    api.post("/readiness/systems", json=form | {"name": "Earlier"}).raise_for_status()
    # As the release before stages stored them.
    counts = {"vulnerable": 1, "unknown": 0, "hybrid": 0, "safe": 0}
    with app.state.engine.begin() as connection:
        connection.execute(update(Snapshot).values(day=date(2026, 1, 1), counts=counts))
        connection.execute(update(StoredSystem).values(stage=None))
    both = {"name": "Later", "authentication": "RSA-2048, ML-DSA-65"}
    api.post("/readiness/systems", json=form | both).raise_for_status()
    earlier, later = get(api, "portfolio")["progress"]
    assert (earlier["counts"], earlier["stages"]) == (counts, {})
    assert later["counts"] == counts | {"vulnerable": 2}
    assert later["stages"] == {"add_hybrid": 1, "change_certificates": 1}
    assert get(api, "systems/1")["version"] == 1


def test_the_example_comes_and_goes_without_touching_the_rest(api, agent):
    upload(api, SHEET, example=True).raise_for_status()
    found = get(api, "portfolio", search="exampletel", state="vulnerable", limit=2)
    assert (found["matching"], len(found["systems"]), found["has_example"]) == (7, 2, True)
    api.delete("/readiness/example").raise_for_status()
    assert [each["name"] for each in get(api, "portfolio")["systems"]] == ["Shop"]


def test_a_team_adds_a_policy(api):
    upload(api, SHEET)
    shipped = (files("pqlab_core.readiness.policies") / "asd.toml").read_text()
    assert api.post("/readiness/policies", json=as_file("a.toml", shipped)).status_code == 409
    ours = (
        shipped.replace('"asd"', '"ours"')
        .replace("Australia ASD ISM", "Ours")
        .replace("2030", "2028")
    )
    api.post("/readiness/policies", json=as_file("a.toml", ours)).raise_for_status()
    assert get(api, "portfolio", policy="ours")["systems"][0]["roadmap"]["deadline"] == "2028-12-31"
    api.delete("/readiness/policies/ours").raise_for_status()
    assert api.get("/readiness/portfolio", params={"policy": "ours"}).status_code == 422


@pytest.mark.parametrize("server_name", ["lab", "rack"])
def test_the_wanted_run_supplies_the_missing_figures_once_it_finishes(api, app, agent, server_name):
    server = tls_agent(app, "rack")
    upload(api, ON_RUSTLS.replace("lab,lab", f"lab,{server_name}"))
    [wanted] = [
        each for each in get(api, "systems/1")["wanted_runs"] if each["scope"] == "shortlist"
    ]
    run = api.post("/runs", json=wanted["request"]).raise_for_status().json()
    jobs = list(zip((agent, server), (job["id"] for job in run["jobs"]), strict=False))
    assert len(jobs) == len({"lab", server_name})
    server.beat(), agent.beat()
    for each, job in jobs:
        each.claim(job).raise_for_status()
    groups = enumerate(run["spec"]["kex"], 1)
    deliver(
        agent, jobs[0][1], [handshake_row(kex, "ML-DSA-65", ms, link="ideal") for ms, kex in groups]
    )

    page = get(api, "systems/1")
    assert page["wanted_runs"][0]["active_run"] == run["id"]
    assert page["assessment"]["cost"]["median_ns"]["value"] is None

    def finishing_meanwhile(*arguments):
        archive = read_archive(*arguments)
        for each, job in jobs:
            each.finish(job).raise_for_status()
        return archive

    read_archive = evidence.archive_for
    with patch.object(evidence, "archive_for", finishing_meanwhile):
        # The page stops asking once no run is active, so it must not see that too soon.
        assert get(api, "systems/1")["wanted_runs"][0]["active_run"] == run["id"]
    page = get(api, "systems/1")
    median = page["assessment"]["cost"]["median_ns"]
    assert (median["text"], median["evidence"]) == ("+1.00 ms", "measured")
    assert {each["scope"] for each in page["wanted_runs"]} == {"others"}
    cited = api.get(f"/measurements/{median['citations'][0]['measurement_id']}").json()
    assert cited["row"]["kex"] == "X25519MLKEM768"


def test_measure_all_submits_the_fewest_runs_and_lists_what_it_cannot_measure(api, agent):
    rows = (
        "Shop,tls,X25519,ML-DSA-65,lab,lab,ideal,rustls",
        "Mail,tls,ECDH-P256,ML-DSA-65,lab,lab,ideal,rustls",
        "Core,sba,X25519,ML-DSA-65,lab,lab,ideal,rustls",
        "Far,tls,X25519,ML-DSA-65,moon,lab,ideal,rustls",
        "Done,tls,X25519MLKEM768,ML-DSA-65,lab,lab,ideal,rustls",
    )
    upload(api, "\n".join([ON_RUSTLS.splitlines()[0], *rows])).raise_for_status()
    plan = get(api, "measurements")
    specs = [each["request"]["spec"] for each in plan["runs"]]
    assert [(each["mutual"], len(each["kex"])) for each in specs] == [(False, 4), (True, 3)]
    assert plan["seconds"] == pytest.approx(sum(each["seconds"] for each in plan["runs"]))
    assert (plan["systems"], plan["seconds"] > 0) == (3, True)
    assert plan["unmeasurable"] == [{"reason": "No machine is named 'moon'.", "systems": ["Far"]}]

    ids = api.post("/readiness/measurements").raise_for_status().json()["run_ids"]
    assert get(api, "measurements")["active_runs"] == ids
    assert api.post("/readiness/measurements").status_code == 409
    for run in (api.get(f"/runs/{each}").json() for each in ids):
        agent.claim(job := run["jobs"][0]["id"]).raise_for_status()
        fields = {"link": "ideal", "mutual": run["spec"]["mutual"]}
        deliver(
            agent, job, [handshake_row(k, "ML-DSA-65", 2, **fields) for k in run["spec"]["kex"]]
        )
        agent.finish(job).raise_for_status()
    assert (get(api, "measurements")["runs"], get(api, "measurements")["active_runs"]) == ([], [])
    costs = {each["name"]: each["cost"] for each in get(api, "portfolio")["systems"]}
    assert {costs[name]["p95_ns"]["evidence"] for name in ("Shop", "Mail", "Core")} == {"measured"}


def test_measure_all_submits_all_of_its_runs_once_or_none(api, agent):
    upload(api, ON_RUSTLS + "Core,sba,X25519,ML-DSA-65,lab,lab,ideal,rustls\n").raise_for_status()
    with second_run_fails():
        assert api.post("/readiness/measurements").status_code == 503
    assert api.get("/runs").json()["runs"] == []

    def overtaken(*given):
        """Planning a large inventory takes long enough for someone else to press the button."""
        plan = plan_of(*given)
        with patch.object(views, "measuring_plan", plan_of):
            api.post("/readiness/measurements").raise_for_status()
        return plan

    plan_of = views.measuring_plan
    with patch.object(views, "measuring_plan", overtaken):
        assert api.post("/readiness/measurements").status_code == 409
    assert len(api.get("/runs").json()["runs"]) == 2


def test_measure_all_is_never_shared_as_a_read_though_the_inventory_grows_meanwhile(api, agent):
    upload(api, ON_RUSTLS).raise_for_status()
    with (
        patch.object(inventory, "weight", side_effect=[0, 2]),
        patch.object(queue, "join", side_effect=AssertionError("it became a task")),
    ):
        assert api.post("/readiness/measurements").json() == {"run_ids": [1]}


def test_an_ssh_system_is_priced_from_the_archives_ssh_rows(api, agent):
    today, advised = "curve25519-sha256", "mlkem768x25519-sha256"
    key = "ssh-ed25519"
    upload(api, f"Name,Use,Kex,Auth\nBastion,ssh,{today},{key}\n").raise_for_status()
    spec = {"workload": "ssh", "kex": [today, advised], "host_keys": [key]}
    job = api.post("/runs", json={"spec": spec}).raise_for_status().json()["jobs"][0]["id"]
    agent.claim(job).raise_for_status()
    rows = (handshake_row(kex, key, ms, link="ideal") for kex, ms in ((today, 20), (advised, 23)))
    as_ssh = {"workload": "ssh", "stack": "openssh", "chain": [], "payload_bytes": None}
    deliver(agent, job, [SshRow(**dict(row) | as_ssh) for row in rows])
    agent.finish(job).raise_for_status()
    price = get(api, "systems/1")["replacements"][0]["cost"]["median_ns"]
    assert (price["missing"], price["value"]) == (None, pytest.approx(3e6))


def test_an_older_pair_outranks_a_newer_row_that_was_measured_alone(api, agent):
    upload(api, SHEET)
    for alternation, times in (("a", {"X25519": 1, HYBRID: 2}), ("b", {HYBRID: 9})):
        spec = {"workload": "tls", "kex": list(times), "sig": ["ML-DSA-65"]}
        job = api.post("/runs", json={"spec": spec}).raise_for_status().json()["jobs"][0]["id"]
        agent.claim(job).raise_for_status()
        rows = [
            handshake_row(kex, "ML-DSA-65", ms, link="ideal", alternation=alternation)
            for kex, ms in times.items()
        ]
        deliver(agent, job, rows)
        agent.finish(job).raise_for_status()
    assert get(api, "systems/1")["assessment"]["cost"]["median_ns"]["text"] == "+1.00 ms"


def test_a_probe_becomes_assets_and_a_later_one_replaces_them(api, agent):
    leaf = {"subject": "CN=shop", "issuer": "CN=CA", "bytes": 500, "not_after": None}
    chain = [SiteCertificate(key_algorithm="ECDSA-P256", signature_algorithm="RSA", **leaf)]
    offered = ["X25519", "ECDH-P256", "X25519MLKEM768"]
    for accepted, state in ((offered, "vulnerable"), (offered[2:], "ready")):
        spec = {"workload": "tls", "kex": offered, "target": {"host": "shop.example"}}
        run = api.post("/runs", json={"spec": spec}).raise_for_status().json()
        site = Site(
            address="192.0.2.1",
            accepted_groups=accepted,
            refused_groups=[each for each in offered if each not in accepted],
            preferred_group=None,
            follows_client_order=None,
            chain=chain,
            http_status=200,
            scan={
                "protocol": "tls",
                "versions": [{"name": "TLS 1.3", "key_exchanges": accepted}],
                "chains": [{"certificates": chain}],
            },
        )
        job = run["jobs"][0]["id"]
        agent.claim(job).raise_for_status()
        deliver(
            agent,
            job,
            [
                handshake_row(
                    kex,
                    "ECDSA-P256",
                    1,
                    link="ideal",
                    network="target",
                    target="shop.example:443",
                    site=site,
                )
                for kex in offered
            ],
        )
        assert upload(api, probe_run=run["id"]).status_code == 422
        agent.finish(job).raise_for_status()
        assert get(api, "options")["probes"][0]["run_id"] == run["id"]
        upload(api, probe_run=run["id"]).raise_for_status()
        page = get(api, "systems/1")
        assert (page["asset_count"], page["assessment"]["key_exchange"]["state"]) == (2, state)


def test_a_corrected_mapping_is_remembered_for_its_layout(api):
    sheet = "Ding,Wer\nKasse,Ann\n"
    assert upload(api, sheet).status_code == 422
    columns = api.post("/readiness/imports/columns", json={"files": [as_file("a", sheet)]})
    [table] = columns.json()["tables"]
    mappings = {table["layout"]: {"A": "name", "B": "owner"}}
    upload(api, sheet, mappings=mappings, dry_run=True).raise_for_status()
    assert upload(api, sheet).status_code == 422
    upload(api, sheet, mappings=mappings).raise_for_status()
    [table] = upload(api, "DING;WER\nLager;Bob\n").json()["tables"]
    assert [each["basis"] for each in table["columns"]] == ["correction"] * 2
    assert {each["owner"] for each in get(api, "portfolio")["systems"]} == {"Ann", "Bob"}
    assert upload(api, "Wer,Ding\nAnn,Kasse\n").status_code == 422
    refusal = upload(api, sheet, mappings={table["layout"]: {"A": "nme"}})
    assert "did you mean name" in refusal.json()["detail"]


def test_a_mapping_can_be_forgotten(api):
    [table] = upload(api, SHEET).json()["tables"]
    for targets, basis in (({"B": "ignore"}, "correction"), ({}, "heading")):
        upload(api, SHEET, mappings={table["layout"]: targets}).raise_for_status()
        assert upload(api, SHEET).json()["tables"][0]["columns"][1]["basis"] == basis


def test_the_form_reads_numbers_and_dates_as_a_sheet_does(api):
    typed = {"price_per_gb": "0,5", "secrecy_years": "1,5", "devices": "12.000"}
    form = {"name": "A", "vendor_date": "Q2 2028", "migration_years": 1.125, **typed}
    api.post("/readiness/systems", json=form).raise_for_status()
    stored = get(api, "systems/1")["form"]
    assert [stored[each] for each in form] == ["A", "2028-06-30", 1.125, 0.5, 1.5, 12000]
    for field, text, cause in (
        ("latency_budget_ms", "1,500", "could be 1500 or"),
        ("vendor_date", "03/04/2027", "the day or the month"),
        ("devices", "many", "is not a number"),
    ):
        refusal = api.post("/readiness/systems", json={"name": "B", field: text}).json()
        assert refusal["field"] == field and cause in refusal["detail"]


def test_the_form_keeps_a_minimum_until_an_exact_number_is_typed(api):
    api.post("/readiness/systems", json={"name": "A", "secrecy_years": "10+"}).raise_for_status()
    page = get(api, "systems/1")
    edit = page["form"] | {"version": page["version"], "owner": "Web"}
    api.put("/readiness/systems/1", json=edit).raise_for_status()
    saved = api.put("/readiness/systems/1", json=edit).json()["saved"]
    assert (saved["secrecy_years"], saved["lower_bounds"]) == ("10+", ["secrecy_years"])
    api.put("/readiness/systems/1", json=saved | {"secrecy_years": "12"}).raise_for_status()
    form = get(api, "systems/1")["form"]
    assert (form["secrecy_years"], form["lower_bounds"]) == (12, [])
