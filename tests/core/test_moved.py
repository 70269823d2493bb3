from pkgutil import resolve_name

import pytest

MOVED = [
    ("pqlab_backend.kit.guard", "pqlab_backend.kit.bodies", "BODY_LIMITS"),
    ("pqlab_core.readiness.pricing.cost", "pqlab_core.readiness.pricing.fleet", "fleet"),
    ("pqlab_core.readiness.readers.decoding", "pqlab_core.json_text", "MAX_DEPTH"),
    ("pqlab_core.readiness.readers.tables", "pqlab_core.readiness.readers.workbooks", "from_xlsx"),
]


@pytest.mark.parametrize(("old", "new", "name"), MOVED)
def test_a_released_name_is_still_found_where_it_was(old, new, name):
    assert resolve_name(f"{old}:{name}") is resolve_name(f"{new}:{name}")
    assert not hasattr(resolve_name(old), "no_such_name")
