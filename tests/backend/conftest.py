import pytest
from fastapi.testclient import TestClient

from pqlab_backend.app import create_app
from pqlab_backend.kit.migrate import upgrade
from pqlab_backend.settings import Settings
from tests.support.scripted_agent import ScriptedAgent


@pytest.fixture
def app(tmp_path, own_machine_settings):
    made = create_app(Settings.from_environment(tmp_path))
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
