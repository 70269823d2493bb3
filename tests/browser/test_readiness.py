"""From an upload, through a real measurement, to the report."""

import re

import pytest
from playwright.sync_api import expect

from pqlab.team.stack import free_port
from pqlab_core.units import duration
from pqlab_workers.settings import settings_path
from tests.browser.navigation import open_tab
from tests.scan.servers import make_certificate, s_server

HOSTILE = "<script>alert(1)</script>"
SHEET = f"""Inventory, second draft
Name;Use;Key exchange;Authentication;Secrecy;Migration time;Client;Server;Link;Latency budget;\
Software
{HOSTILE};TLS;X25519;ML-DSA-65;12,5;2;local;local;ideal;5000;OpenSSL 3.6
=1+1;SUCI;Kyber768;;;;;;;
"""


def choose(page, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("Files to import").set_input_files(file)


def test_an_upload_is_measured_and_reported(page, server, console_errors):
    page.on("dialog", lambda dialog: console_errors.append(dialog.message))
    page.goto("/readiness")
    page.get_by_role("button", name="Import", exact=True).click()
    choose(page, "systems.csv", SHEET.replace("12,5", "long"))
    expect(page.get_by_role("alert")).to_contain_text("systems.csv: line 3, column E (Secrecy)")
    assert "422" in console_errors.pop()
    choose(page, "systems.csv", SHEET)
    expect(page.get_by_role("region", name="Preview")).to_contain_text("2 systems to add")
    assert server.get("/readiness/portfolio")["systems"] == []
    page.get_by_role("button", name="Accept the import").click()

    open_tab(page, "Systems")
    systems = page.get_by_role("table", name="Systems")
    expect(systems.get_by_role("row", name="=1+1")).to_contain_text("Fails policy")
    expect(systems.get_by_role("row", name=HOSTILE)).to_contain_text(re.compile(r"\d years"))
    page.get_by_role("slider", name="Quantum-computer year").press("End")
    expect(systems.get_by_role("row", name=HOSTILE)).to_contain_text("None")
    systems.get_by_role("link", name=HOSTILE).click()

    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    page.get_by_role("button", name="Measure this").click()
    median = page.get_by_role("group", name="Median latency")
    expect(median).to_contain_text("measured")
    expect(page.get_by_role("group", name="p95 latency")).to_contain_text("within")
    expect(page.get_by_role("button", name="Measure this")).to_have_count(0)

    rows = {each["row"]["kex"]: each for each in server.get("/runs/1/measurements")}
    comparisons = server.get(f"/jobs/{rows['X25519']['job_id']}/document")["comparisons"]
    added = next(e["difference_ns"] for e in comparisons if e["measure"] == "full_handshake")
    address = f"/runs/1?measurement={rows['X25519MLKEM768']['id']}"
    expect(median).to_contain_text(duration(abs(added)))
    median.get_by_role("button").click()
    expect(page.get_by_role("link", name="X25519MLKEM768 +")).to_have_attribute("href", address)

    page.get_by_role("link", name="All systems").click()
    expect(systems).to_be_visible()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open the report").click()
    report = opened.value
    expect(report.get_by_role("region", name="Decision")).to_contain_text("computer in 2060")
    first_choice = (
        report.get_by_role("article")
        .filter(has_text=HOSTILE)
        .get_by_role("row", name="First choice")
    )
    figure = first_choice.get_by_role("link").first
    expect(figure).to_contain_text(duration(abs(added)))
    expect(figure).to_have_attribute("href", server.url + address)
    expect(report.get_by_role("heading", name="=1+1")).to_be_visible()
    expect(report.locator("script")).to_have_count(0)


def test_a_refused_sheet_is_mapped_by_hand_and_remembered(page, server, console_errors):
    page.goto("/readiness")
    page.get_by_role("button", name="Import", exact=True).click()
    choose(page, "a.csv", "Ding,Wer\nKasse,Ann\n")
    expect(page.get_by_role("alert")).to_contain_text("map a column to Name")
    assert "422" in console_errors.pop()
    page.get_by_label("Read Ding as").select_option("name")
    expect(page.get_by_role("region", name="Preview")).to_contain_text("1 system to add")
    page.get_by_role("button", name="Accept the import").click()
    open_tab(page, "Systems")
    expect(page.get_by_role("table", name="Systems")).to_contain_text("Kasse")

    page.get_by_role("button", name="Import", exact=True).click()
    choose(page, "b.csv", "Ding,Wer\nLager,Bob\n")
    expect(page.get_by_role("region", name="Columns")).to_contain_text("corrected as last time")
    expect(page.get_by_role("region", name="Preview")).to_contain_text("Lager")


def test_the_form_reads_a_decimal_comma_and_names_an_ambiguity(page, server, console_errors):
    page.goto("/readiness")
    page.get_by_role("button", name="Add a system").click()
    page.get_by_role("textbox", name="Name").fill("Meters")
    page.get_by_label("Secrecy (years)").press_sequentially("1,125")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert").first).to_contain_text("could be 1125 or")
    assert "422" in console_errors.pop()
    page.get_by_label("Price per GB").press_sequentially("0,5")
    page.get_by_role("button", name="Save").click()

    page.get_by_role("button", name="Edit", exact=True).click()
    page.get_by_label("Owner").fill("Ann")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    form = server.get("/readiness/systems/1")["form"]
    assert (form["owner"], form["price_per_gb"], form["secrecy_years"]) == ("Ann", 0.5, 1.125)


@pytest.fixture
def allowed_port(own_machine_settings):
    port = free_port()
    settings_path().write_text(f'[tls]\ntargets = ["127.0.0.1:{port}"]\ntarget_rate = 1000\n')
    return port


def test_a_scanned_server_is_priced_by_measure_all(allowed_port, page, tmp_path):
    for name in ("ca", "leaf"):
        make_certificate(tmp_path, name)
    page.goto("/readiness")
    page.get_by_role("button", name="Scan").click()
    page.get_by_label("Endpoints").fill(f"127.0.0.1:{allowed_port}")
    with s_server(tmp_path, "-tls1_3", "-groups", "X25519", port=allowed_port):
        page.get_by_role("button", name="Start the scan").click()
        expect(page.get_by_role("region", name="Preview").first).to_contain_text("X25519")
    page.get_by_role("button", name="Update the inventory").click()

    open_tab(page, "Systems")
    row = page.get_by_role("table", name="Systems").get_by_role("row", name="127.0.0.1")
    expect(row).to_contain_text("estimated")
    missing = page.get_by_role("region", name="Costs not yet measured")
    expect(missing).to_contain_text("Measuring them takes 1 run")
    missing.get_by_role("button", name="Measure all").click()
    expect(row).not_to_contain_text("estimated")
    expect(row).to_contain_text(re.compile(r"\+[\d.]+ [µm]s"))
