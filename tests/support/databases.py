import pytest

# For a test of the API whose outcome no database affects.
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
