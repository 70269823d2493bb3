"""The dashboard's form reads a comma by the ranges that the spec allows."""

import json
from pathlib import Path

import pytest

from pqlab_core.polymul.spec import PolymulSpec

_FILE = Path(__file__).parents[2] / "frontend/src/features/polymul/ranges.json"


@pytest.mark.parametrize(("field", "ends"), json.loads(_FILE.read_text()).items())
def test_the_form_has_the_range_of_the_spec(field, ends):
    least, most = ends
    assert getattr(PolymulSpec(**{field: ends}), field) == ends
    for outside in (least - 1, most + 1):
        with pytest.raises(ValueError, match="must be from"):
            PolymulSpec(**{field: [outside]})
