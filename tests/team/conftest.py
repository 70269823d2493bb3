import pytest

from tests.support.postgres import folder_open_to_postgres
from tests.support.stack import Stack


@pytest.fixture(scope="module")
def stack():
    with folder_open_to_postgres() as folder, Stack(folder) as running:
        yield running
