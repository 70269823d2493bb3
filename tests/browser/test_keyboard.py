"""The main job, with no pointer."""

import pytest
from playwright.sync_api import expect

MOST_STOPS = 150
_IS_FOCUSED = "(element) => element === document.activeElement"


def tab_to(page, target):
    expect(target).to_be_visible()
    element = target.element_handle()
    for _ in range(MOST_STOPS):
        if element.evaluate(_IS_FOCUSED):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def use(page, target, key="Enter"):
    tab_to(page, target)
    page.keyboard.press(key)


def test_a_run_is_started_read_and_compared_by_keyboard(page):
    main = page.get_by_role("main")
    page.goto("/")
    use(page, page.get_by_role("link", name="Skip to the content"))
    expect(main).to_be_focused()
    measure = page.get_by_role("navigation").get_by_role("button", name="Measure")
    tab_to(page, measure)
    expect(measure).to_have_css("outline-style", "solid")
    page.keyboard.press("Enter")
    expect(page.get_by_role("menuitem", name="New run")).to_be_focused()
    page.keyboard.press("Enter")
    expect(main).to_be_focused()
    expect(page).to_have_title("New run · pqlab")

    for name in ("ML-KEM-768", "X25519"):
        use(page, page.get_by_role("checkbox", name=name, exact=True), "Space")
    sampling = page.get_by_role("radiogroup").filter(has_text="A fixed number of iterations")
    use(page, sampling.get_by_role("radio", checked=True), "ArrowDown")
    use(page, page.get_by_label("Iterations per row"), "ControlOrMeta+a")
    page.keyboard.type("60")
    use(page, page.get_by_role("button", name="Run", exact=True))

    compare = page.get_by_role("link", name="Compare key exchange in full")
    expect(compare).to_be_visible()
    row = page.get_by_role("table", name="Measurements").get_by_role("button", name="X25519").first
    use(page, row)
    expect(page.get_by_role("dialog")).to_contain_text("p99")
    page.keyboard.press("Escape")
    expect(row).to_be_focused()
    # Back closes the drawer too, and neither way of closing it leaves an entry in the history.
    run_address = page.url
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("p99")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page).to_have_url(run_address)
    page.go_back()
    expect(page).to_have_title("New run · pqlab")
    page.go_forward()

    use(page, compare)
    expect(page.get_by_role("region", name="Answer")).to_contain_text("ML-KEM-768")
    contenders = page.get_by_role("table", name="Contenders")
    use(page, contenders.get_by_role("button", name="Wire bytes"))
    expect(contenders.locator("tbody tr").first).to_contain_text("X25519")
    page.keyboard.press("Enter")
    expect(contenders.locator("tbody tr").first).to_contain_text("ML-KEM-768")
