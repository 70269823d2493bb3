"""Compare's charts with more than forty algorithms: their labels, colours and keyboard."""

from playwright.sync_api import expect

from pqlab_core import catalog
from tests.browser.charts import label_faults, marks_of

FAMILIES = ("ML-DSA", "Dilithium", "Falcon", "SPHINCS+", "MAYO", "CROSS")
ALGORITHMS = [each for each in catalog.ALGORITHMS.values() if each.family in FAMILIES]
MACHINE = "a-gateway-with-a-name-too-long-for-a-phone"


def speed_sig_output(algorithms):
    """Neighbours are 25% apart, so that their points crowd."""
    lines = ["Operation | Iterations | Total time (s) | Time (us): mean | pop. stdev"]
    for position, algorithm in enumerate(algorithms):
        micros = 50 * 1.25**position
        lines.append(f"{algorithm.name} | | | |")
        lines += [
            f"{operation} | 100 | {micros / 1e4:.3f} | {micros:.3f} | 1.000"
            for operation in ("keypair", "sign", "verify")
        ]
    return "\n".join(lines)


def test_over_forty_algorithms_are_legible_and_within_reach_of_the_keyboard(page, server):
    assert len(ALGORITHMS) > 40
    for machine, algorithms in (("desk", ALGORITHMS), (MACHINE, ALGORITHMS[:1])):
        output = speed_sig_output(algorithms)
        server.api.post("/imports", params={"machine": machine}, content=output).raise_for_status()
    page.goto("/compare?kind=signature&statistic=mean")
    times = page.get_by_role("group", name="Time of each contender")
    sizes = page.get_by_role("group", name="Size against time")

    for width in (390, 1400):
        page.set_viewport_size({"width": width, "height": 900})
        for chart in (times, sizes):
            expect(chart.locator("[data-mark]")).to_have_count(len(ALGORITHMS) + 1)
            fitted = str(round(chart.bounding_box()["width"]))
            expect(chart.locator(".recharts-surface")).to_have_attribute("width", fitted)
            assert label_faults(chart) == []
    assert sizes.locator("[data-mark] text").count() >= 40

    check_one_colour_per_family(times, sizes)
    check_keyboard(page, sizes)


def check_one_colour_per_family(times, sizes):
    used = set()
    for chart, symbol in ((times, "circle"), (sizes, ".recharts-symbols")):
        fills = chart.locator(f"[data-mark] {symbol}").evaluate_all(
            "symbols => symbols.map(each => getComputedStyle(each).fill)"
        )
        families = [catalog.find(words.split()[0]).family for words in marks_of(chart)]
        used |= set(zip(families, fills, strict=True))
    assert len(used) == len({fill for _, fill in used}) == len(FAMILIES)


def check_keyboard(page, chart):
    marks, readout = chart.locator("[data-mark]"), chart.locator("[data-readout]")
    chart.focus()
    for key in ("End", "ArrowLeft"):
        page.keyboard.press(key)
    words = marks_of(chart)[-2]
    expect(marks.nth(-2)).to_have_css("outline-style", "solid")
    expect(readout).to_have_text(words)

    page.keyboard.press("Enter")
    drawer = page.get_by_role("dialog")
    expect(drawer.get_by_role("heading", name=words.split()[0])).to_be_visible()
    page.keyboard.press("Escape")
    expect(marks.nth(-2)).to_be_focused()
    page.keyboard.press("Tab")
    expect(chart.locator(":focus")).to_have_count(0)
