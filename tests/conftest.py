import gc

import pytest

from tests.support.postgres import Postgres, folder_open_to_postgres
from tests.support.server import Server

# As the command does. A worker holds every test module, so each full scan is slow.
gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def own_machine_settings(tmp_path, monkeypatch):
    """No test reads the developer's settings or waits on their measurements."""
    monkeypatch.setenv("PQLAB_AGENT_CONFIG", str(tmp_path / "agent.toml"))
    monkeypatch.setenv("PQLAB_LOCK_FILE", str(tmp_path / "measuring.lock"))
    monkeypatch.setenv("PQLAB_REVOCATION_LOG", str(tmp_path / "revocations.jsonl"))
    # Where the `server` fixture keeps its data, so that commands find its secret as its owner's do.
    monkeypatch.setenv("PQLAB_DATA_DIR", str(tmp_path / "data"))
    for name in (
        "PQLAB_DATABASE_URL",
        "PQLAB_BROKER_URL",
        "PQLAB_URL",
        "PQLAB_PROXY",
        "PQLAB_TOKEN",
        "PQLAB_CA_FILE",
        "PQLAB_SERVER",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server(tmp_path, own_machine_settings):
    with Server(tmp_path / "data") as running:
        yield running


@pytest.fixture(scope="session")
def postgres():
    with folder_open_to_postgres() as folder:
        running = Postgres(folder)
        running.start()
        yield running
        running.stop()
