import pytest

from pqlab_backend.archive.expiry import expire
from pqlab_backend.audit import CONSOLE
from pqlab_backend.kit.db import open_session
from pqlab_core.protocol import Hello
from tests.polymul.synthetic import rows
from tests.support.scripted_agent import ScriptedAgent, with_samples

POOL = "toom4-parallel"


@pytest.fixture
def lab(app):
    agent = ScriptedAgent(app, "lab")
    agent.host = agent.host.model_copy(update={"logical_cores": 4})
    hello = Hello(host=agent.host, implementations=[], workloads=["polymul"])
    agent.http.post("/hello", json=hello.model_dump()).raise_for_status()
    return agent


def measure(api, agent, measured, outcome="finished"):
    spec = {
        "workload": "polymul",
        "methods": [row.method for row in measured],
        "degrees": [row.degree for row in measured],
        "loads": [row.load_percent for row in measured],
    }
    run = api.post("/runs", json={"spec": spec}).raise_for_status().json()
    job = run["jobs"][0]["id"]
    agent.claim(job).raise_for_status()
    ended = [row.model_copy(update={"stop_reason": "repetition_cap"}) for row in measured]
    agent.send(job, with_samples(ended)).raise_for_status()
    agent.finish(job, outcome=outcome).raise_for_status()
    return run["id"]


def decide(api, **query):
    return api.get("/orchestrator/lab/decision", params={"degree": 8192, **query})


def test_the_decision_follows_the_agents_present_load(api, lab):
    assert "no rules yet" in decide(api, load=0).json()["detail"]
    run = measure(api, lab, rows(degrees=[512, 8192]))
    assert "has not reported its load" in decide(api).json()["detail"]
    # Three quarters of the machine is all of the three cores that a pool would borrow.
    for reported, spread, method, threads in ((15, 20, POOL, 4), (75, 100, "karatsuba", 1)):
        lab.beat(load_percent=reported).raise_for_status()
        answer = decide(api).json()
        assert (answer["load_percent"], answer["method"], answer["threads"]) == (
            spread,
            method,
            threads,
        )
        assert not answer["extrapolated"]
    assert decide(api, load=0, free_cores=1).json()["method"] == "karatsuba"
    assert decide(api, degree=60_000).json()["extrapolated"]
    assert decide(api, load=101).status_code == 422
    assert api.get("/orchestrator/nobody").status_code == 404

    [summary] = api.get(f"/runs/{run}/polymul").json()
    assert len(summary["contests"]) == 10
    road = api.get("/orchestrator/lab/handovers", params={"degree": 8192}).json()
    assert (road["evidence"], road["handovers"], len(road["outcomes"])) == ("estimated", 8000, 4)
    assert "it has 512, 8192" in api.get("/orchestrator/lab/handovers").json()["detail"]

    with open_session(api.app.state.engine) as session:
        expire(session, CONSOLE, days=0)
    expired = api.get("/orchestrator/lab/handovers", params={"degree": 8192})
    assert (expired.status_code, expired.json()["error"]) == (410, "samples_expired")


def test_an_override_stands_until_it_is_removed(api, lab):
    measure(api, lab, rows(degrees=[8192]))
    table = api.get("/orchestrator/lab").json()["rules"]
    table["bands"][-1]["steps"][-1]["from_load"] = 20
    api.put("/orchestrator/lab/rules", json=table).raise_for_status()
    measure(api, lab, rows(degrees=[8192]))
    answer = decide(api, load=22).json()
    assert (answer["method"], answer["overridden"]) == ("karatsuba", True)
    answer = decide(api, load=22, current=POOL).json()
    assert (answer["method"], answer["held"]) == (POOL, True)

    assert api.put("/orchestrator/lab/rules", json={"bands": table["bands"][1:]}).status_code == 422
    assert api.get("/orchestrator/lab").json()["rules"] == table
    restored = api.delete("/orchestrator/lab/rules").json()
    assert restored["rules"] == restored["derived"] != table
    assert decide(api, load=40).json()["method"] == POOL


def test_a_newer_and_smaller_run_under_load_counts(api, lab):
    slower_pool = rows(degrees=[8192], loads=[0], methods=["toom3-parallel"], wake_ns=1e5)
    idle = measure(api, lab, rows(degrees=[8192], loads=[0]) + slower_pool)
    assert decide(api, load=25).json()["method"] == "karatsuba"
    # On a day when the machine is far slower, which must not count against its two methods.
    loaded = rows(degrees=[8192], loads=[25], methods=("karatsuba", POOL))
    for each in loaded:
        each.cost_ns *= 20
    assert [idle, measure(api, lab, loaded)] == api.get("/orchestrator/lab").json()["run_ids"]
    assert decide(api, load=25).json()["method"] == POOL
    assert decide(api, load=100).json()["method"] == "karatsuba"
    road = api.get("/orchestrator/lab/handovers", params={"degree": 8192}).json()
    assert any("range of 0% to 25%" in each for each in road["assumptions"])

    measure(api, lab, rows(degrees=[8192], loads=[25], methods=("karatsuba", POOL), wake_ns=1e7))
    assert decide(api, load=25).json()["method"] == "karatsuba"


def test_rules_rest_on_the_newest_finished_run_that_has_the_old_winners(api, lab):
    measure(api, lab, rows(degrees=[8192]))
    slow_pool = measure(api, lab, rows(degrees=[8192], wake_ns=1e7))
    measure(api, lab, rows(degrees=[8192], methods=("schoolbook", POOL)))
    measure(api, lab, rows(degrees=[8192], methods=["karatsuba"]))
    measure(api, lab, rows(degrees=[8192]), outcome="cancelled")
    view = api.get("/orchestrator/lab").json()
    assert view["run_ids"] == [slow_pool]
    assert "never wins" in view["summary"]["parallel_toom_cook"]
    assert decide(api, load=0).json()["method"] == "karatsuba"


def test_the_resource_estimator_answers(api):
    assert (
        api.get("/quantum/resources", params={"target": "Ed25519"}).json()["target"]["bits"] == 255
    )
    assert api.get("/quantum/resources", params={"target": "ML-DSA-65"}).status_code == 422
