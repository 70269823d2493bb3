"""A team's server as its people use it, from the first set-up."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.navigation import open_page
from tests.browser.team import enrol, running, team_server
from tests.support.people import PASSWORD
from tests.support.processes import PQLAB

MARKUP = "<script>console.error('ran')</script><img src=x>"


@pytest.fixture
def server(tmp_path, own_machine_settings):
    with team_server(tmp_path / "data") as started:
        yield started


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def choose(page, user, item):
    page.get_by_role("banner").get_by_role("button", name=user).click()
    page.get_by_role("menuitem", name=item).click()


def give_name_and_password(within, name, password=PASSWORD):
    within.get_by_label("User name").fill(name)
    within.get_by_label("Password", exact=True).fill(password)


def set_up(page, server, address):
    page.goto(address)
    page.get_by_label("Set-up token").fill(server.setup_token)
    give_name_and_password(page, "ada")
    press(page, "Make the admin")


def sign_in(page, name, password=PASSWORD):
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    give_name_and_password(page, name, password)
    press(page, "Sign in")


def only_refusals(console_errors):
    """The statuses that Chromium logged. Any other error stays, and fails the test."""
    found = {each: re.search(r"status of (4\d\d)", each) for each in console_errors}
    console_errors[:] = [each for each, match in found.items() if not match]
    return {int(match[1]) for match in found.values() if match}


def test_two_agents_one_run_one_comparison_by_machine(page, server, tmp_path):
    set_up(page, server, "/agents")
    press(page, "Invite an agent")
    page.get_by_label("Name", exact=True).fill("bench-2")
    page.get_by_label("Labels", exact=True).fill("lab, spare")
    press(page, "Get the commands")

    steps = page.get_by_role("region", name="Enrol bench-2")
    expect(steps.get_by_role("status")).to_have_text("Waiting for bench-2 to enrol.")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    install = steps.get_by_role("group", name="Install and enrol")
    press(install, "Copy")
    expect(install.get_by_role("button")).to_have_text("Copied")
    commands = page.evaluate("navigator.clipboard.readText()")
    url, token = re.search(r"--server (\S+)", commands)[1], re.search(r"echo (\S+)", commands)[1]
    assert url == server.url
    enrol(url, tmp_path / "second", token)
    expect(steps.get_by_role("status")).to_contain_text("has enrolled. Now start it")

    with running("agent", "run", "--home", tmp_path / "second"):
        expect(steps.get_by_role("status")).to_contain_text("is online")
        second = page.get_by_role("region", name="Agent bench-2")
        expect(second).to_contain_text("spare")
        press(second, "Pause")
        expect(second.get_by_text("Paused", exact=True)).to_be_visible()

        page.goto(
            "/runs/new?algorithm=ML-KEM-768&algorithm=ECDH-P256&agent=local&agent=bench-2"
            "&sampling=fixed&iterations=400"
        )
        page.get_by_label("Title").fill(MARKUP)
        press(page, "Run")
        expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
        open_page(page, "Manage", "Agents")
        queued = second.get_by_role("link", name=f"Run 1: {MARKUP}")
        expect(queued).to_have_attribute("href", "/runs/1")
        press(second, "Resume")
        open_page(page, "Measure", "Runs")
        expect(page.get_by_role("row", name=MARKUP)).to_contain_text("Finished")

    page.get_by_role("link", name="Compare run 1").click()
    by_machine = page.request.get("/api/compare?run=1").json()["by_machine"]
    assert sorted(by_machine["machines"]) == ["bench-2", "local"]
    [answer] = by_machine["answers"]
    expect(page.get_by_role("region", name="Answer").get_by_text(answer)).to_be_in_viewport()
    table = page.get_by_role("table", name="By machine")
    expect(table.get_by_role("columnheader")).to_have_text(["Algorithm", *by_machine["machines"]])
    # The sentence gives the second machine's time, then the first's.
    there, here = re.search(r": (.+?) against (.+?) \(", answer).groups()
    cells = table.get_by_role("row", name="ML-KEM-768").get_by_role("cell")
    expect(cells.nth(1)).to_contain_text(here)
    expect(cells.nth(2)).to_contain_text(there)
    expect(cells.nth(2)).to_contain_text(f"vs {by_machine['machines'][0]}")
    expect(cells.nth(2)).to_contain_text("vs ECDH-P256")
    press(cells.nth(2), there)
    expect(page.get_by_role("dialog")).to_contain_text(by_machine["machines"][1])

    page.goto("/agents")
    press(second, "Revoke")
    press(page.get_by_role("dialog"), "Revoke")
    expect(second.get_by_text("Revoked", exact=True)).to_be_visible()
    expect(second.get_by_role("button")).to_have_count(0)


def test_people_do_what_their_roles_allow(page, server, console_errors):
    set_up(page, server, "/account")
    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("New password").fill("another long password")
    press(page, "Change the password")
    expect(page.get_by_text("The password has been changed.")).to_be_visible()

    press(page, "New token")
    page.get_by_label("Name", exact=True).fill(MARKUP)
    press(page, "Create the token")
    example = page.get_by_role("group", name="Use it from a script").locator("pre")
    expect(example).to_contain_text("--agent local --wait")
    token = page.get_by_role("group", name="The token").locator("pre").inner_text()
    # The whole suite would take too long.
    script = example.inner_text().replace("--suite quick", "--algorithms X25519 --iterations 50")
    path = f"{Path(PQLAB).parent}:{os.environ['PATH']}"
    done = subprocess.run(["sh", "-ec", script], env=os.environ | {"PATH": path})
    assert done.returncode == 0
    page.reload()
    expect(page.get_by_role("table", name="API tokens")).to_contain_text(MARKUP)
    assert token not in page.content()

    choose(page, "ada", "People")
    press(page, "Add a person")
    give_name_and_password(page.get_by_role("dialog"), "vera")
    page.get_by_role("radio", name="Viewer").check()
    press(page, "Add")
    expect(page.get_by_role("row", name="vera")).to_contain_text("Viewer")
    choose(page, "ada", "Audit trail")
    expect(page.get_by_role("row", name="Made an API token")).to_contain_text(MARKUP)

    choose(page, "ada", "Sign out")
    sign_in(page, "vera", "not the password")
    expect(page.get_by_role("alert")).to_contain_text("The name or the password is wrong")
    sign_in(page, "vera")
    expect(page.get_by_text("This page needs the role admin")).to_be_visible()
    open_page(page, "Measure", "Runs")
    expect(page.get_by_role("row", name="Run 1")).to_contain_text("by ada")
    expect(page.get_by_role("link", name="New run")).to_have_count(0)
    page.goto("/runs/new")
    expect(page.get_by_role("main")).to_contain_text("Viewers cannot start runs")
    expect(page.get_by_role("button", name="Run", exact=True)).to_have_count(0)
    open_page(page, "Manage", "Agents")
    expect(page.get_by_role("region", name="Agent local")).to_contain_text("Online")
    expect(page.get_by_role("main").get_by_role("button")).to_have_text(["Export"])

    # The session ends while the page is open.
    page.context.clear_cookies()
    sign_in(page, "vera")
    expect(page.get_by_role("region", name="Agent local")).to_be_visible()
    assert only_refusals(console_errors) == {401}
