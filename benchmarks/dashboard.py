"""The dashboard in Chromium: from pressing Run to a result on screen, and each page's script."""

import time
from collections.abc import Iterator
from statistics import median

import httpx
from playwright.sync_api import Browser, sync_playwright

from benchmarks.report import Result
from benchmarks.servers import served, stop, wait_until
from pqlab_core.primitives.suites import find_suite
from tools.test_programs import chromium

TRIALS = 10
TARGET_SECONDS = 2
TLS_TARGET_SECONDS = 20
MOST_SCRIPT_BYTES = 300_000
PAGES = (
    "/",
    "/runs",
    "/compare",
    "/runs/new",
    "/runs/new?workload=tls",
    "/runs/1",
    "/compare/history",
    "/readiness",
    "/agents",
    "/studies",
)
SCRIPT_BYTES = """performance.getEntriesByType("resource")
    .filter((each) => each.name.endsWith(".js"))
    .reduce((sum, each) => sum + each.encodedBodySize, 0)"""


def run() -> Iterator[Result]:
    with sync_playwright() as playwright, served() as (api, _):
        browser = playwright.chromium.launch(executable_path=chromium())
        # The first trial is the new server's first job, which loads the most.
        for suite in map(find_suite, ("quick", "standard")):
            seconds = [_first_row(browser, api, suite.title) for _ in range(TRIALS)]
            yield Result(
                f"Run pressed to a row on screen, {suite.name} suite",
                f"median {median(seconds):.2f} s, slowest of {TRIALS} {max(seconds):.2f} s",
                f"under {TARGET_SECONDS} s",
                max(seconds) < TARGET_SECONDS,
            )
        seconds = [_both_verdicts(browser, api) for _ in range(TRIALS)]
        yield Result(
            "Run pressed to both final verdicts, the TLS form's default run",
            f"median {median(seconds):.1f} s, slowest of {TRIALS} {max(seconds):.1f} s",
            f"under {TLS_TARGET_SECONDS} s",
            max(seconds) < TLS_TARGET_SECONDS,
        )
        sizes = {path: _script_bytes(browser, api, path) for path in PAGES}
    yield Result(
        "Compressed script of a first page load, with results",
        ", ".join(f"{path} {size / 1000:.0f} kB" for path, size in sizes.items()),
        f"under {MOST_SCRIPT_BYTES // 1000} kB",
        0 < min(sizes.values()) <= max(sizes.values()) < MOST_SCRIPT_BYTES,
    )


def _link(api: httpx.Client, path: str) -> str:
    return f"{api.base_url.join(path)}#token={api.headers['Authorization'].split()[1]}"


def _first_row(browser: Browser, api: httpx.Client, preset: str) -> float:
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(_link(api, "/runs/new"))
        page.get_by_role("button", name=preset).click()
        page.wait_for_load_state("networkidle")
        started = time.monotonic()
        page.get_by_role("button", name="Run", exact=True).click()
        wait_until(page.locator("table[aria-label=Measurements] tbody tr").count)
        elapsed, path = time.monotonic() - started, httpx.URL(page.url).path
    stop(api, path)
    return elapsed


def _both_verdicts(browser: Browser, api: httpx.Client) -> float:
    """What the hybrid key exchange costs, and what ML-DSA certificates cost."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(_link(api, "/runs/new?workload=tls"))
        page.wait_for_load_state("networkidle")
        started = time.monotonic()
        page.get_by_role("button", name="Run", exact=True).click()
        answer = page.locator("[aria-label=Answer]").filter(has_not_text="provisional")
        answer.wait_for(timeout=120_000)
        elapsed, run = time.monotonic() - started, httpx.URL(page.url).path
        text = answer.inner_text()
    assert api.get(run).json()["status"] == "finished"
    assert "X25519MLKEM768" in text and "ML-DSA-65" in text, text
    return elapsed


def _script_bytes(browser: Browser, api: httpx.Client, path: str) -> int:
    """With an empty cache, and with whatever the page loads later without being asked."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(_link(api, path))
        page.wait_for_timeout(2000)
        return int(page.evaluate(SCRIPT_BYTES))
