"""Sheets that were not made from the template: nothing in them is lost, and no plan counts."""

import io
import json

import pytest
from openpyxl import Workbook

from pqlab_core import catalog
from pqlab_core.errors import InputError
from pqlab_core.readiness.algorithms import classical
from pqlab_core.readiness.layouts import Corrections, SheetError
from pqlab_core.readiness.merging import notes_of
from pqlab_core.readiness.readers import read
from pqlab_core.readiness.readers.mentions import mentions
from tests.readiness.support import assessor

HEADER = ["Name", "Key exchange", "Authentication"]
READY = ["Shop", "ML-KEM-768", "ML-DSA-65"]
READY_CSV = "Name,Key exchange,Authentication,{}\nShop,ML-KEM-768,ML-DSA-65,{}\n"


def workbook(merged=(), hidden=(), **sheets):
    book, saved = Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(saved)
    return saved.getvalue()


def reading(data, **corrections):
    data = data.encode() if isinstance(data, str) else data
    return read("sheet", data, None, Corrections(**corrections))


def algorithms(data, **corrections):
    systems = reading(data, **corrections).systems
    return {s.name: [name for a in s.assets for name in a.algorithms] for s in systems}


def assessed(data, **corrections):
    return assessor().portfolio(reading(data, **corrections).systems).systems


def states(data, **corrections):
    return {each.name: each.state for each in assessed(data, **corrections)}


def targets(data):
    return [each.target for each in reading(data).tables[0].columns]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (
            "asset_name,algorithm_name,key_size\nShop,RSA,2048\nPilot,ML-KEM-768,768",
            {"Shop": ["RSA-2048"], "Pilot": ["ML-KEM-768"]},
        ),
        ("Entry ID,Asset/System Short Name/ID,Asset Priority\n1,Payroll,High", {"Payroll": []}),
        (
            "Asset ID,Application Name,Encryption Algorithm\nA-1,Billing,RSA-2048\nA-2,,",
            {"Billing": ["RSA-2048"]},
        ),
        ("id,common_name,algorithm,key_size\n1,a.example,rsa,2048", {"a.example": ["RSA-2048"]}),
        ("System,Algorithm,Usage\nShop,RSA-2048,Signature", {"Shop": ["RSA-2048"]}),
        ("Name,Kex,Secrecy (years)\nShop,X25519,10+", {"Shop": ["X25519"]}),
        ("Inventar\nNr;Anwendung;Verfahren\n1;Kasse;RSA-2048", {"Kasse": ["RSA-2048"]}),
        (
            "FISMA System Identifier,FIPS 199 System Categorization,Cryptographic Algorithm Used,"
            "Length of Associated Keys\nF-1,Moderate,RSA,2048",
            {"F-1": ["RSA-2048"]},
        ),
        ("| Name | Algorithm |\n|---|---|\n| Shop | Ed448 |", {"Shop": ["Ed448"]}),
        ("Shop,X25519\nTill,Ed25519", {"Shop": ["X25519"], "Till": ["Ed25519"]}),
        ("Name,Algorithm,Algorithm\nShop,X25519,Ed25519", {"Shop": ["X25519", "Ed25519"]}),
        ("Name,Owner,Team,Kex\nShop,Ann,Web,X25519", {"Shop": ["X25519"]}),
        ("Name,RSA,ECDSA\nShop,x,no\nTill,,yes", {"Shop": ["RSA"], "Till": ["ECDSA"]}),
        (
            "Host,Key type,Bits,Signature algorithm\na,RSA,4096,sha256WithRSAEncryption\nb,EC,384,",
            {"a": ["RSA-4096", "RSA"], "b": ["ECDSA-P384"]},
        ),
        (
            json.dumps([{"appName": "Shop", "tls": {"group": "X25519"}, "keys": [{"k": "Ed448"}]}]),
            {"Shop": ["X25519", "Ed448"]},
        ),
    ],
)
def test_columns_are_guessed_from_headings_and_cells(data, expected):
    assert algorithms(data) == expected


def test_a_certificates_key_and_signature_both_authenticate():
    data = "Name,Public Key Algorithm,Key Length,Signature Algorithm\nGateway,RSA,1024,ML-DSA-65"
    [gateway] = assessed(data)
    assert gateway.authentication.algorithms == ["RSA-1024", "ML-DSA-65"]
    assert (gateway.authentication.state, gateway.key_exchange.state) == ("vulnerable", "unknown")


@pytest.mark.parametrize("size", ["2048", "2.048E+03", "2048.00", '"2,048"', "2048-bit"])
def test_a_key_size_is_read_as_a_number(size):
    assert algorithms(f"Name,Algorithm,Key size\nCA,RSA,{size}") == {"CA": ["RSA-2048"]}


def test_a_key_size_that_fits_nothing_is_noted():
    assert reading("Name,Algorithm,Bits\nCA,RSA,big").notes == ["'big' is not a known size of RSA."]


def test_a_usage_column_gives_roles_or_uses():
    [shop] = assessed("System,Algorithm,Usage\nShop,RSA-2048,Signature\nShop,RSA-3072,Key wrap")
    assert (shop.authentication.algorithms, shop.key_exchange.algorithms) == (
        ["RSA-2048"],
        ["RSA-3072"],
    )
    assert targets("System,Algorithm,Usage\nShop,RSA-2048,Code signing")[2] == "use"


def test_a_guess_never_refuses_a_file():
    found = reading("System,Kex,Asset Priority\nShop,X25519,P1")
    assert found.systems[0].criticality is None and "'P1' is not one of" in found.notes[0]
    found = reading("System,Kex,Asset Priority\nShop,X25519,Low\nShop,X448,High")
    assert found.systems[0].criticality == "high" and "most cautious" in found.notes[0]


@pytest.mark.parametrize(
    ("cell", "years"),
    [("up to 10 years", 10), ("< 7", 7), ("5-10", 10), ("~6 months", 0.5)],
)
def test_rough_years_are_read_with_a_note(cell, years):
    found = reading(f"Name,Secrecy\nShop,{cell}")
    assert found.systems[0].secrecy_years == years
    assert found.notes == [f"'{cell}' in Secrecy (years) was read as {years}."]


def test_a_merged_cell_applies_to_all_its_rows():
    rows = [HEADER, ["Shop", "X25519", "RSA-2048"], ["Shop API"]]
    assert algorithms(workbook(["B2:B3", "C2:C3"], A=rows))["Shop API"] == ["X25519", "RSA-2048"]
    rows = [["System", "Asset", "Algorithm"], ["Shop", "Group", "ML-KEM-768"], [None, "CA", "RSA"]]
    assert algorithms(workbook(["A2:A3"], A=rows)) == {"Shop": ["ML-KEM-768", "RSA"]}


def test_a_cell_merged_across_columns_is_an_algorithm_for_each_or_a_title():
    data = workbook(["A2:C2", "B3:C3"], A=[HEADER, ["Network"], ["Shop", "RSA-2048"]])
    assert algorithms(data) == {"Shop": ["RSA-2048", "RSA-2048"]}


@pytest.mark.parametrize("hidden", [(), ("PKI",)])
@pytest.mark.parametrize("header", [[HEADER], [["CA", "Gruppe", "Signatur"]], []])
def test_every_sheet_is_read(hidden, header):
    data = workbook((), hidden, Web=[HEADER, READY], PKI=[*header, ["Root", "X25519", "RSA-4096"]])
    assert states(data) == {"Shop": "ready", "Root": "vulnerable"}
    assert any("hidden sheet 'PKI'" in note for note in reading(data).notes) == bool(hidden)


def test_two_sheets_add_to_one_system():
    data = workbook(A=[HEADER, ["Shop", "X25519"]], B=[HEADER, READY])
    assert states(data) == {"Shop": "vulnerable"}


def test_algorithms_that_belong_to_no_system_are_refused_by_sheet():
    data = workbook(Web=[HEADER, READY], Lists=[["Choices"], ["RSA-2048"]], Help=[["Read me"]])
    with pytest.raises(SheetError, match="sheet 'Lists', row 2, column A: no column says which"):
        reading(data)
    found = reading(data, skipped_sheets={"Lists"})
    assert [each.name for each in found.systems] == ["Shop"]
    assert [each.sheet for each in found.tables if each.skipped] == ["Lists"]
    assert ["'Lists'" in found.notes[0], "'Help'" in found.notes[1]] == [True, True]


@pytest.mark.parametrize("between", ["", "\n", "\nTunnels\n"])
@pytest.mark.parametrize(
    "second", ["Name,Authentication,Key exchange", "Device name,Signing algorithm,IKE group"]
)
def test_a_second_header_starts_a_new_table(between, second):
    data = f"{','.join(HEADER)}\n{','.join(READY)}\n{between}{second}\nTunnel,RSA-2048,X25519"
    tunnel, shop = assessed(data)
    assert (shop.name, shop.state, tunnel.name) == ("Shop", "ready", "Tunnel")
    assert tunnel.authentication.algorithms == ["RSA-2048"]


def test_a_system_that_sounds_like_a_heading_is_a_system():
    data = "Name,Owner,Notes\nA,,\n\nBilling system,Crypto team,algorithm unknown\nServer,Ann,"
    assert list(algorithms(data)) == ["A", "Billing system", "Server"]


@pytest.mark.parametrize(
    ("heading", "cell", "state"),
    [
        ("Legacy", "RSA-2048", "vulnerable"),
        ("", "RSA-2048", "vulnerable"),
        ("Fallback", "AES128-SHA", "vulnerable"),
        ("IKE", "DH group 14", "vulnerable"),
        ("Curve", "P-256", "vulnerable"),
        ("Owner", "ECDSA P-256", "vulnerable"),
        ("Notes", "RSA-2048", "vulnerable"),
        ("Notes", "Old tills still use RSA 1024.", "vulnerable"),
        ("Issuer", "Example ECDSA CA", "vulnerable"),
        ("Target algorithm", "RSA-4096", "vulnerable"),
        ("Notes", "Migrated from RSA-2048", "unknown"),
        ("Algorithm", "TBD", "unknown"),
        ("Status", "Planned", "unknown"),
    ],
)
def test_no_cell_that_could_spoil_a_verdict_is_ignored(heading, cell, state):
    data = READY_CSV.format(heading, cell)
    assert states(data) == {"Shop": state}
    assert states(data, by_heading={"D": "ignore"}) == {"Shop": "ready"}


@pytest.mark.parametrize(
    "cell",
    [
        "PCI DSS scope",
        "ECC memory",
        "Universal",
        "RSA Security",
        "ec2-3.example",
        "Runs Falcon",
        "AES-256",
    ],
)
def test_everyday_words_are_not_algorithms(cell):
    found = reading(READY_CSV.format("Notes", cell))
    assert (len(found.systems[0].assets), found.notes) == (2, [])


def test_an_ignored_column_is_still_named():
    found = reading(READY_CSV.format("Previous algorithm", "RSA-2048"))
    assert found.notes == ["The column 'Previous algorithm' names RSA-2048, but was ignored."]


@pytest.mark.parametrize(
    "data",
    [
        *(
            f"Name,Use,Algorithm,{heading}\nSIMs,SUCI,,ML-KEM-768"
            for heading in ("Target algorithm", "Planned KEM", "PQC algorithm", "2028", "Notes")
        ),
        ",,Today,Target\nName,Use,Kex,Kex\nSIMs,SUCI,,ML-KEM-768",
        workbook(Target=[["Name", "Use", "Kex"], ["SIMs", "SUCI", "ML-KEM-768"]]),
    ],
    ids=lambda data: repr(data[:36]) if isinstance(data, str) else "workbook",
)
def test_a_plan_makes_no_system_look_better(data):
    assert states(data) == {"SIMs": "unknown"}
    assert any("names ML-KEM-768" in note for note in reading(data).notes)


def test_every_algorithm_of_the_catalog_is_found_in_a_sentence():
    missed = [name for name in catalog.ALGORITHMS if mentions(f"uses {name}.").names != [name]]
    assert missed == []


def test_every_spelling_of_a_vulnerable_scheme_is_found():
    assert [name for name in classical.SCHEMES if not mentions(name).vulnerable] == []


def test_a_refusal_carries_the_mapping_and_a_correction_mends_it():
    data = "Ding,Wer\nKasse,Ann"
    with pytest.raises(SheetError, match="map a column to Name") as refusal:
        reading(data)
    [table] = refusal.value.tables
    assert [(each.heading, each.examples) for each in table.columns] == [
        ("Ding", ["Kasse"]),
        ("Wer", ["Ann"]),
    ]
    [kasse] = reading(data, by_layout={table.layout: {"A": "name", "B": "owner"}}).systems
    assert (kasse.name, kasse.owner) == ("Kasse", "Ann")


def test_a_sheet_with_a_column_for_each_system_is_refused():
    with pytest.raises(InputError, match="transpose it"):
        reading("Name,Shop,Till\nKey exchange,X25519,X448\nAuthentication,RSA,Ed448")


def test_algorithms_beside_a_list_of_systems_are_refused():
    with pytest.raises(InputError, match="'keys' names algorithms"):
        reading(json.dumps({"systems": [{"name": "A"}], "keys": ["RSA-2048"]}))


def test_a_file_that_overrules_another_says_so():
    files = [reading("Name,Kex\nShop,X25519"), reading("Name,Kex\nShop,ML-KEM-768")]
    assert "replace those that an earlier file gives for Shop" in notes_of(files)[0]
