"""Real handshakes in Compare, a saved comparison and History."""

from playwright.sync_api import Page, expect

from tests.browser.axe import faults
from tests.support.server import Server

SPEC = {"workload": "tls", "kex": ["X25519", "X25519MLKEM768"], "sig": ["ECDSA-P256"]}


def test_from_a_run_to_a_saved_comparison_and_its_history(page: Page, server: Server) -> None:
    first = server.submit(**SPEC, handshakes=200, payloads_bytes=[244, 10_000])
    server.ended(first)
    answer, dialog = page.get_by_role("region", name="Answer"), page.get_by_role("dialog")
    hybrid = page.get_by_role("table", name="Contenders").get_by_role("row", name="X25519MLKEM768")

    def choose(label: str, option: str) -> None:
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=option).click()

    # Or axe would read colours halfway from one scheme to the other.
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"/runs/{first}")
    page.get_by_role("link", name="Open in Compare").click()
    expect(hybrid).to_contain_text("· paired")
    expect(answer).to_contain_text("Paired: the two were measured alternately in one run.")
    assert faults(page) == []
    hybrid.get_by_role("button", name="X25519MLKEM768").click()
    expect(dialog).to_contain_text("X25519MLKEM768")
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Compare across all runs").click()
    choose("Scenario", "10 kB")
    choose("Measure", "Server CPU")
    expect(answer).to_contain_text("ideal, 10 kB, 1 client")
    expect(page.get_by_role("region", name="Contenders").first).to_contain_text("Server CPU (mean)")
    figures = hybrid.inner_text()
    page.get_by_role("button", name="Save").click()
    dialog.get_by_label("Title").fill("What the hybrid costs")
    dialog.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="What the hybrid costs")).to_be_visible()

    second = server.submit(**SPEC, handshakes=200, payloads_bytes=[244, 10_000])
    server.ended(second)
    page.reload()
    expect(hybrid).to_have_text(figures, use_inner_text=True)
    page.get_by_role("link", name="Open with current results").click()
    expect(hybrid).to_contain_text(f"in run {second}")
    expect(answer).to_contain_text("ideal, 10 kB, 1 client")

    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("group", name="Median time in 2 runs").locator("circle")).to_have_count(
        2
    )
    choose("Measure", "Connections a second")
    expect(page.get_by_role("table", name="Connections a second by build")).to_contain_text("/s")
    assert faults(page) == []
