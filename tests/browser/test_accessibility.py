"""Every page, with real results in it: no serious axe finding. The heaviest keep their budget."""

import re
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from benchmarks.dashboard import MOST_SCRIPT_BYTES, SCRIPT_BYTES
from pqlab.team.stack import free_port
from pqlab_workers.runners import RUNNERS
from pqlab_workers.settings import settings_path
from tests.browser.axe import faults
from tests.browser.team import team_server
from tests.imports.files import liboqs
from tests.support.people import PASSWORD
from tests.support.processes import wait_for
from tests.support.server import Api
from tests.tls.needs import on_path

APP = Path(__file__).parents[2] / "frontend/src/app"
_CLOSED_PORT = free_port()
SPECS = {
    "primitives": {"algorithms": ["ML-KEM-768", "X25519"], "iterations": 30},
    "tls": {
        "kex": ["X25519", "X25519MLKEM768"],
        "sig": ["ECDSA-P256"],
        "concurrency": [1, 2],
        "handshakes": 20,
    },
    "ssh": {"handshakes": 6},
    "polymul": {"degrees": [256, 821], "iterations": 6, "repetitions": 3},
    "shor": {"n": 15, "a": 7, "shots": 64},
    "scan": {"endpoints": [f"127.0.0.1:{_CLOSED_PORT}"]},
}
# By each route's `path`: its addresses, with words that show only once the data has come.
PAGES = {
    "": {"/": "Compare handshakes"},
    "runs": {"/runs": "Finished"},
    "runs/new": {f"/runs/new?workload={name}": "Title (optional)" for name in SPECS},
    "runs/:id": {
        "/runs/{primitives}": "Compare key exchange in full",
        "/runs/{primitives}?measurement={measurement}": "from run",
        "/runs/{primitives}?tab=energy": "Timeline",
        "/runs/{primitives}?tab=machines": "Download JSON",
        "/runs/{tls}": "X25519MLKEM768",
        "/runs/{tls}?tab=charts": "Spread of the times",
        "/runs/{tls}?tab=cells": "over all the connections",
        "/runs/{ssh}": "mlkem768x25519-sha256",
        "/runs/{polymul}": "Where the methods cross",
        "/runs/{shor}": "15 = 3 × 5",
        "/runs/{scan}": "connection was refused",
    },
    "compare": {"/compare": "Wire bytes"},
    "compare/history": {"/compare/history": "ML-KEM-768"},
    "compare/publish": {"/compare/publish": "NIST security category"},
    "compare/saved": {"/compare/saved": "For the report"},
    "compare/saved/:id": {"/compare/saved/{saved}": "Wire bytes"},
    "readiness/*": {
        "/api/readiness/exports/html": "First choice",
        "/readiness": "Fails policy",
        "/readiness?tab=systems": "the highest risk first",
        "/readiness?tab=roadmap": "Risk against effort",
        "/readiness?tab=progress": "by their next phase",
    },
    "systems/:id": {
        "/readiness/systems/{system}": "What it costs",
        "/readiness/systems/{system}?tab=stages": "To go back",
        "/readiness/systems/{system}?tab=replacements": "first choice",
        "/readiness/systems/{system}?tab=dates": "Latest start",
        "/readiness/systems/{system}?tab=assets": "Quantum status",
    },
    "studies": {"/studies": "Finished"},
    "studies/:name": {"/studies/toom-cook": "The claims that it tests"},
    "studies/runs/:id": {"/studies/runs/{study}": "Time against load"},
    "quantum/resources": {"/quantum/resources": "Breaking RSA-2048"},
    "orchestrator": {"/orchestrator": "Edit the thresholds"},
    "agents": {"/agents": "Online"},
    "import": {"/import": "Choose a file"},
    "account": {"/account": "seeding"},
    "admin/people": {"/admin/people": "Admin"},
    "admin/audit": {"/admin/audit": "Made an API token"},
    "*": {"/nowhere": "There is nothing at this address"},
}
# These are loaded afresh and weighed. The rest are reached as by a link, which is far cheaper.
HEAVIEST = (
    "/",
    "/runs/new?workload=tls",
    "/runs/{tls}?tab=charts",
    "/compare",
    "/readiness?tab=roadmap",
)
_FOLLOW = (
    "(to) => { history.pushState(null, '', to); dispatchEvent(new PopStateEvent('popstate')); }"
)


def test_no_route_or_workload_is_left_out():
    sources = "".join(path.read_text() for path in APP.glob("*route*.tsx"))
    assert {"", *re.findall(r'\bpath="([^"]+)"', sources)} == set(PAGES), "list it in PAGES"
    assert set(SPECS) == set(RUNNERS), "list it in SPECS, and its run in PAGES"


@pytest.fixture
def server(tmp_path, own_machine_settings, monkeypatch):
    on_path("openssh", monkeypatch)
    settings_path().write_text(f'[tls]\ntargets = ["127.0.0.1:{_CLOSED_PORT}"]\n')
    with team_server(tmp_path / "data") as started:
        yield started


class Archive(Api):
    def __init__(self, client):
        self.api = client

    def post(self, path, **body):
        response = self.api.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    def fill(self):
        """The ids that `PAGES` names."""
        signed_in = self.post("/auth/login", name="ada", password=PASSWORD)
        self.api.headers["X-CSRF-Token"] = signed_in["csrf_token"]
        self.post("/account/tokens", name="seeding")
        wait_for(lambda: self.agent("local").get("state") == "online")
        study = self.post("/study-runs", study="toom-cook", size="tiny")["id"]
        self.submit(**SPECS["primitives"])  # History takes two.
        runs = {name: self.submit(workload=name, **spec) for name, spec in SPECS.items()}
        self.post("/readiness/imports", example=True, files=[], dry_run=False)
        assert {self.ended(each)["status"] for each in runs.values()} == {"finished"}
        return runs | {
            "study": study,
            "measurement": self.first_rows(runs["primitives"])[0]["id"],
            "saved": self.post("/saved", title="For the report", query={"kind": "kem"})["id"],
            "system": self.get("/readiness/portfolio")["systems"][0]["id"],
        }


@pytest.mark.timeout(900)
def test_every_page_passes_axe_and_is_light_to_load(page, server):
    found, asked = {}, set()
    page.on("request", lambda request: asked.add(request))
    for ending in ("requestfinished", "requestfailed"):
        page.on(ending, lambda request: asked.discard(request))

    def visit(address, afresh=False):
        if afresh or "/api/" in address + page.url:
            page.goto("about:blank")
            asked.clear()
            page.goto(address)
        else:
            page.evaluate(_FOLLOW, address)

    def is_quiet():
        page.wait_for_timeout(150)
        return not asked

    def check(name, words):
        expect(page.get_by_text(words).filter(visible=True).first).to_be_visible()
        wait_for(is_quiet)
        expect(page.get_by_role("status", name="Loading")).to_have_count(0)
        found[name] = faults(page)
        if name in HEAVIEST and not 0 < (weight := page.evaluate(SCRIPT_BYTES)) < MOST_SCRIPT_BYTES:
            found[name].append(f"{weight:,} bytes of script")

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    page.emulate_media(reduced_motion="reduce")
    page.goto("/")
    check("set-up", "Set up this server")
    page.get_by_label("Set-up token").fill(server.setup_token)
    page.get_by_label("User name").fill("ada")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    press("Make the admin")
    check("first run", "Run a first comparison")
    visit("/import")  # It polls nothing meanwhile.

    with httpx.Client(base_url=f"{server.url}/api", timeout=60, trust_env=False) as client:
        ids = Archive(client).fill()
    for addresses in PAGES.values():
        for address, words in addresses.items():
            visit(address.format(**ids), afresh=address in HEAVIEST)
            check(address, words)

    visit("/import")
    file = liboqs({"ML-KEM-768": (20, 25, 30)}).encode()
    page.get_by_label("File").set_input_files(
        {"name": "kem.txt", "mimeType": "text/plain", "buffer": file}
    )
    check("import preview", "Import 3 rows")
    visit("/runs/new?workload=tls")
    page.get_by_role("combobox", name="Key exchanges").click()
    check("a list that scrolls", "ML-KEM-1024")
    visit("/agents")
    press("Measure")
    check("the menu", "Follow a run")
    page.keyboard.press("Escape")
    press("ada")
    check("the account's menu", "Sign out")
    page.keyboard.press("Escape")
    press("Invite an agent")
    check("a dialog", "Get the commands")
    page.goto("about:blank")
    page.context.clear_cookies()
    visit("/compare", afresh=True)
    check("sign-in", "This server's results are for its team.")

    assert {name: each for name, each in found.items() if each} == {}
