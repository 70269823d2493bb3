"""Reading a chart as it is drawn."""

from itertools import combinations

_TEXTS = """chart => {
    const frame = chart.getBoundingClientRect();
    return [...chart.querySelectorAll("svg text")].map((text) => {
        const { left, top, right, bottom } = text.getBoundingClientRect();
        return {
            words: text.textContent,
            box: [left, top, right, bottom],
            clipped: left < frame.left - 1 || right > frame.right + 1
                || top < frame.top - 1 || bottom > frame.bottom + 1,
        };
    });
}"""
# A text's box has a blank margin above and below its letters.
_SLACK_PIXELS = 1


def marks_of(chart):
    """What each of its points reads out."""
    return chart.locator("[data-mark]").evaluate_all("marks => marks.map(m => m.dataset.mark)")


def _overlap(a, b):
    across, down = (min(a[i + 2], b[i + 2]) - max(a[i], b[i]) for i in (0, 1))
    return across > 0 and down > _SLACK_PIXELS


def label_faults(chart):
    """Its texts that leave it or run into one another."""
    texts = chart.evaluate(_TEXTS)
    assert texts, "the chart has no text"
    return [f"{each['words']} is clipped" for each in texts if each["clipped"]] + [
        f"{a['words']} overlaps {b['words']}"
        for a, b in combinations(texts, 2)
        if _overlap(a["box"], b["box"])
    ]
