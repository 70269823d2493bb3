import pytest
from fastapi.testclient import TestClient

from pqlab_backend.app import create_app
from pqlab_backend.kit.migrate import upgrade
from pqlab_backend.settings import Settings
from tests.support.scripted_agent import ScriptedAgent


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path, monkeypatch, own_machine_settings):
    if request.param == "postgresql":
        monkeypatch.setenv("PQLAB_DATABASE_URL", request.getfixturevalue("postgres").new_database())
    return Settings.from_environment(tmp_path)


@pytest.fixture
def app(settings):
    made = create_app(settings)
    upgrade(made.state.engine)
    yield made
    made.state.dispatcher.close()
    made.state.engine.dispose()


@pytest.fixture
def api(app):
    return TestClient(app, base_url="http://localhost/api")


@pytest.fixture
def agent(app):
    return ScriptedAgent(app, "lab")
