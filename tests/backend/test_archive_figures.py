"""History and saved comparisons."""

from unittest.mock import patch

import pytest

from pqlab_backend.compare import service as compare_service
from pqlab_backend.history import service
from tests.support.archive import imported, measured, read
from tests.support.scripted_agent import ScriptedAgent


def test_history_judges_each_change_of_build(app, api, agent, monkeypatch):
    def history(**more):
        return read(api, "/history", algorithm="mlkem768", machine="lab", **more)

    def builds(found):
        return [(each["sha256"], len(each["points"])) for each in found["lines"][0]["stretches"]]

    imported(api)
    assert (history()["statistic"], len(history()["lines"])) == ("mean", 3)
    for build, times in (("a", (995, 1000, 1005)), ("b", (1095, 1100, 1105)), ("a", (1000,))):
        for ns in times:
            measured(api, agent, ns, build=build)
    measured(api, agent, 9000, end="failed")
    measured(api, ScriptedAgent(app, "pi"), 9000)

    found = history()
    assert [line["operation"] for line in found["lines"]] == ["keygen", "encaps", "decaps"]
    assert builds(found) == [("a", 3), ("b", 3), ("a", 1)]
    _, upgrade, rollback = (each["change"] for each in found["lines"][0]["stretches"])
    assert (upgrade["verdict"], upgrade["basis"]) == ("slower", "run_to_run")
    assert upgrade["ratio"] == pytest.approx(1.1, rel=1e-4)
    assert (rollback["verdict"], rollback["basis"]) == ("no_clear_difference", "margin")
    assert "no median" in found["caveats"][0]
    assert found["earlier"] is None
    before_rollback = history(until=found["lines"][-1]["stretches"][1]["points"][-1]["at"])
    assert "is 1.10× slower: 1.10 µs against 1.00 µs" in before_rollback["headline"]

    means = [line for line in history(statistic="mean")["lines"] if line["operation"] == "keygen"]
    assert sorted((line["other_tool"], len(line["stretches"])) for line in means) == [
        (False, 3),
        (True, 1),
    ]
    assert "unknown machine" in api.get("/history?algorithm=X25519&machine=lap").json()["detail"]

    monkeypatch.setattr(service, "ROWS_DRAWN", 1)
    monkeypatch.setattr(service, "LEAST_RUNS_PER_BUILD", 1)
    cut = history()
    assert builds(cut) == [("a", 1), ("b", 1), ("a", 1)]
    assert any("only its latest" in caveat for caveat in cut["caveats"])
    assert any(
        line["other_tool"] for line in history(until=cut["earlier"], statistic="mean")["lines"]
    )


def test_a_comparison_is_computed_again_only_when_its_rows_or_its_view_change(api, agent):
    def ml_kem_ns(**view):
        return read(api, "/compare", **view)["entries"][0]["figures"][0]["value_ns"]

    measured(api, agent, 1000)
    with patch.object(compare_service, "compare", wraps=compare_service.compare) as compare:
        assert ml_kem_ns() == ml_kem_ns() == pytest.approx(1000, 0.01)
        assert compare.call_count == 1
        assert read(api, "/compare", statistic="mean")["statistic"] == "mean"
        newer = measured(api, agent, 2000)
        assert ml_kem_ns() == pytest.approx(2000, 0.01)
        api.delete(f"/runs/{newer}").raise_for_status()
        assert ml_kem_ns() == pytest.approx(1000, 0.01)


def test_a_saved_comparison_never_changes_and_names_its_deleted_runs(api, agent):
    body = {"title": "<b>Q1</b>", "query": {"statistic": "mean"}}
    assert "no figures" in api.post("/saved", json=body).json()["detail"]
    earlier, used = measured(api, agent, 900), measured(api, agent, 1000)
    baseline = measured(api, agent, 3000, "X25519", "aws-lc")
    then = read(api, "/compare", statistic="mean")
    link = "/saved/" + api.post("/saved", json=body).json()["id"]

    def states():
        return {run["id"]: (run["shown"], run["state"]) for run in read(api, link)["runs"]}

    measured(api, agent, 5000)
    api.delete(f"/runs/{used}")
    assert read(api, link)["comparison"] == then != read(api, "/compare", statistic="mean")
    assert states() == {
        earlier: (False, "present"),
        used: (True, "deleted"),
        baseline: (True, "present"),
    }
    api.post(f"/runs/{used}/purge").raise_for_status()
    assert states()[used] == (True, "purged")
    for figure in then["entries"][0]["figures"]:
        figure["measurement_id"] = None
    assert read(api, link)["comparison"] == then
    [listed] = read(api, "/saved")["saved"]
    assert (listed["title"], listed["headline"]) == ("<b>Q1</b>", then["headline"])
    api.delete(link)
    assert api.get(link).status_code == 404


def test_the_history_of_a_draft_says_that_it_is_one(api, agent):
    for algorithm, library, expected in (("HQC-1", "hqc-kem", 1), ("ML-KEM-768", "liboqs", 0)):
        measured(api, agent, 1000, algorithm, library)
        caveats = read(api, "/history", algorithm=algorithm, machine="lab")["caveats"]
        assert sum("is a draft" in caveat for caveat in caveats) == expected
