"""Runs axe on the page as it stands, in both colour schemes and at a phone's width."""

from pathlib import Path

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
WIDE, NARROW = {"width": 1280, "height": 900}, {"width": 390, "height": 900}
_RUN = """async (rules) => {
    const options = { resultTypes: ["violations"], preload: false, selectors: false };
    // Of all rules `region` is among the slowest, and its findings are never serious.
    Object.assign(options, rules ? { runOnly: rules } : { rules: { region: { enabled: false } } });
    return (await axe.run(options)).violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes: [first] }) => `${id}: ${first.html} ${first.failureSummary}`);
}"""
_DRAWN = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
_OVERHANG = "document.documentElement.scrollWidth - window.innerWidth"


def faults(page):
    """The serious and critical findings. Only what a scheme or a width can change is run again."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = [f"light: {each}" for each in page.evaluate(_RUN, None)]

    page.emulate_media(color_scheme="dark")
    page.evaluate(_DRAWN)
    found += [
        f"dark: {each}" for each in page.evaluate(_RUN, ["color-contrast", "link-in-text-block"])
    ]

    page.set_viewport_size(NARROW)
    # Charts take a few frames to follow the window.
    for _ in range(10):
        page.evaluate(_DRAWN)
        if (overhang := page.evaluate(_OVERHANG)) <= 0:
            break
    else:
        found.append(f"narrow: the page scrolls sideways by {overhang} px")
    page.evaluate(_DRAWN)
    found += [f"narrow: {each}" for each in page.evaluate(_RUN, ["scrollable-region-focusable"])]

    page.emulate_media(color_scheme="light")
    page.set_viewport_size(WIDE)
    return found
