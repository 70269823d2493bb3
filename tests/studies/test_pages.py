import json

from playwright.sync_api import expect

from tests.studies.example import EXAMPLE
from tests.support.processes import pqlab


def test_a_study_runs_from_the_dashboard_and_from_a_pipeline(page, server, tmp_path):
    page.goto("/studies")
    page.get_by_role("link", name="Karatsuba or parallel Toom-Cook").click()
    page.get_by_label("Tiny").check()
    page.get_by_role("button", name="Run the study").click()

    chart = page.get_by_role("group", name="Time against load, at degree 512")
    expect(chart.locator("[data-evidence=measured]").first).to_be_visible()
    report = server.get("/study-runs/1/report")
    expect(page.get_by_role("heading", name=report["headline"])).to_be_visible()
    claims = page.get_by_role("list", name="Claims").get_by_role("listitem")
    expect(claims).to_contain_text([claim["because"] for claim in report["claims"]])
    table = page.get_by_role("region", name="Time of a multiplication")
    expect(table).to_contain_text("Published values are from the paper on orchestration")
    ours = report["exhibits"][0]["rows"][0]["cells"][0]["ours"]["text"]
    expect(table.get_by_role("row", name="degree 512").get_by_role("cell")).to_contain_text(
        [ours, "21.2 ms"]
    )

    mine = tmp_path / "mine.toml"
    mine.write_text(EXAMPLE.replace("The hybrid", "<b>The hybrid</b>"), encoding="utf-16")
    page.goto("/studies/own")
    page.locator("input[type=file]").set_input_files(mine)
    expect(page.get_by_role("region", name="The claims")).to_contain_text("<b>The hybrid</b>")

    done = pqlab("study", "submit", mine, "--server", server.url, "--wait", "--format", "json")
    assert done.returncode == 0, done.stderr
    [remote] = json.loads(done.stdout)["reports"].values()
    assert remote["claims"][0]["checks"][0]["ours"]["evidence"] == "measured"
