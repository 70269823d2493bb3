import hypothesis
import pytest
from alembic import command
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import text

from pqlab_backend.kit.migrate import alembic_config, upgrade
from pqlab_backend.measurements.packing import pack, pack_named, unpack, unpack_named
from pqlab_core.errors import InputError


def test_the_migrations_build_what_the_models_describe(app):
    with app.state.engine.connect() as connection:
        command.check(alembic_config(connection))  # Raises on any difference.
        assert connection.scalar(text("SELECT count(*) FROM measurements")) == 0


def test_a_database_from_a_newer_version_is_left_alone(app):
    with app.state.engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InputError, match="a newer pqlab wrote this database"):
        upgrade(app.state.engine)


@hypothesis.settings(derandomize=True, max_examples=100, database=None)
@given(st.lists(st.integers(0, 2**63 - 1), max_size=300))
def test_samples_come_back_exactly(values):
    assert unpack(pack(values)) == values
    named = {"first\nline": values, "none": [], "last": values[:3]}
    assert unpack_named(pack_named(named)) == named
