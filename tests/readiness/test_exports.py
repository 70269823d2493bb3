import csv
import io
import re

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from openpyxl import load_workbook

from pqlab_core.readiness.example import example
from pqlab_core.readiness.exports import export, sheets
from pqlab_core.readiness.merging import merge
from pqlab_core.readiness.readers import read
from tests.readiness.support import HOSTILE_NAMES, assessor, cbom, certificate, component, system

SCAN = cbom(
    component("RSA"),
    component("mystery"),
    component("AES", primitive="ae"),
    component("k", kind="related-crypto-material", algorithmRef="RSA"),
    component("TLS", kind="protocol"),
)
HOSTILE = [system("X25519, Kyber768", name, name=name, owner=name) for name in HOSTILE_NAMES]
SYSTEMS = merge(
    HOSTILE, [example(), read("a.json", SCAN.encode()), read("a.pem", certificate()[0])]
)


def exported(form):
    return export(form, assessor(), SYSTEMS)


def test_the_cbom_validates_against_the_cyclonedx_schema():
    validator, document = JsonStrictValidator(SchemaVersion.V1_6), exported("cbom").decode()
    assert validator.validate_str(document) is None
    assert validator.validate_str(document.replace('"combiner"', '"blender"')) is not None


@pytest.mark.parametrize("form", ["csv", "xlsx", "cbom"])
def test_reading_an_export_back_changes_nothing(form):
    reading = read("export", exported(form))
    unsourced = {"assets": {"__all__": {"source"}}}
    after = [each.model_dump(exclude=unsourced) for each in merge(SYSTEMS, [reading])]
    assert after == [each.model_dump(exclude=unsourced) for each in SYSTEMS]
    assert (len(reading.systems), reading.notes) == (len(SYSTEMS), [])


def test_no_cell_of_a_spreadsheet_is_a_formula():
    cells = [cell for row in csv.reader(io.StringIO(exported("csv").decode())) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-(?![\d.]+$)", cell)]
    cells = [
        cell for row in load_workbook(io.BytesIO(exported("xlsx")))["Inventory"] for cell in row
    ]
    assert {cell.data_type for cell in cells if cell.value in HOSTILE_NAMES} == {"s"}


def test_the_report_is_self_contained_and_keeps_names_as_text():
    report = exported("html").decode()
    assert "&lt;script&gt;alert(1)" in report and "{{ 7*7 }}" in report
    assert not re.search(r"<script|<img|src=|@import|url\(|href=\"(?!data:)", report)
    sections = re.findall(r'<section[^>]* aria-label="([^"]+)"', report)
    assert (sections[0], sections[-1]) == ("Decision", "What was not measured")


def test_a_filled_template_reads():
    data = sheets.as_xlsx([*sheets.template(), ["Shop", "Ann", "TLS"]])
    reading = read("template.xlsx", data)
    assert ([each.use for each in reading.systems], reading.notes) == (["tls"], [])
