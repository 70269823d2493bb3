"""One thing open in two tabs, and buttons that are pressed twice."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def run(server):
    number = server.submit(algorithms=["X25519"], iterations=10)
    server.ended(number)
    return number


def only_conflicts(console_errors):
    assert all("409" in each for each in console_errors)
    console_errors.clear()


def save(tab):
    tab.get_by_role("dialog").get_by_role("button", name="Save").click()


def test_the_second_tab_keeps_its_text_and_sees_the_first_tabs(page, server, run, console_errors):
    other = page.context.new_page()

    def open_in_both():
        for tab in (page, other):
            tab.goto(f"/runs/{run}")
            tab.get_by_role("button", name="notes and tags").click()

    def notes(tab):
        return tab.get_by_role("dialog").get_by_role("textbox", name="Notes")

    def save_elsewhere(text):
        notes(other).fill(text)
        save(other)
        expect(other.get_by_role("region", name="Notes")).to_contain_text(text)

    open_in_both()
    save_elsewhere("The fan was off.")
    page.get_by_role("textbox", name="Title").fill("Baseline")
    save(page)
    expect(page.get_by_role("group", name="Notes, as saved")).to_have_text("The fan was off.")
    expect(page.get_by_role("textbox", name="Title")).to_have_value("Baseline")
    expect(notes(page)).to_have_value("The fan was off.")
    save(page)
    expect(page.get_by_role("heading", name="Baseline")).to_be_visible()
    assert server.api.get(f"/runs/{run}").json()["notes"] == "The fan was off."

    open_in_both()
    save_elsewhere("The fan was off, and the room was at <b>31 °C</b>.")
    notes(page).fill("The fan was off. Repeat on Monday.")
    save(page)
    expect(page.get_by_role("group", name="Notes, as saved")).to_contain_text("<b>31 °C</b>")
    expect(page.get_by_role("group", name="Notes, yours")).to_contain_text("Monday")
    expect(notes(page)).to_have_value("The fan was off. Repeat on Monday.")
    assert "31 °C" in server.api.get(f"/runs/{run}").json()["notes"]
    only_conflicts(console_errors)


def test_a_system_keeps_both_peoples_changes(page, server, console_errors):
    form = {"name": "Shop", "key_exchange": "X25519", "secrecy_years": 1.125, "mutual": True}
    form |= {"migration_years": 2.125, "lower_bounds": ["migration_years"]}
    made = server.api.post("/readiness/systems", json=form).raise_for_status().json()
    path = f"/readiness/systems/{made['id']}"
    page.goto(path)
    page.get_by_role("button", name="Edit", exact=True).click()
    page.get_by_role("textbox", name="Notes").fill("Mine")
    version = server.api.get(path).json()["version"]
    server.api.put(path, json=form | {"owner": "Ada", "version": version}).raise_for_status()
    save(page)
    expect(page.get_by_role("alert").get_by_role("group")).to_have_text(["Ada"])
    save(page)
    expect(page.get_by_role("dialog")).to_have_count(0)
    expected = form | {"owner": "Ada", "notes": "Mine"}
    assert expected.items() <= server.api.get(path).json()["form"].items()
    only_conflicts(console_errors)


def twice_before_a_render(button):
    button.evaluate("button => { button.click(); button.click(); }")


def twice_across_the_answer(button):
    """The second click lands on whatever the first has led to."""
    page, address = button.page, button.page.url
    button.click()
    page.wait_for_url(lambda url: url != address)
    page.get_by_role("button", name="Run again").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def test_a_button_pressed_twice_creates_one_thing(page, server, run):
    posts, sent_by = [], []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))
    for address, name, press in (
        (f"/runs/{run}", "Run again", lambda button: button.dblclick()),
        (f"/runs/{run}", "Run again", twice_before_a_render),
        (f"/runs/{run}", "Run again", twice_across_the_answer),
        ("/runs/new?algorithm=X25519&sampling=fixed&iterations=10", "Run", twice_before_a_render),
    ):
        page.goto(address)
        button = page.get_by_role("main").get_by_role("button", name=name, exact=True)
        expect(button).to_be_enabled()
        press(button)
        expect(page).not_to_have_url(server.url + address)
        page.get_by_role("button", name="Run again").wait_for()
        sent_by.append(len(posts))
        posts.clear()
    assert sent_by == [1, 1, 1, 1]
