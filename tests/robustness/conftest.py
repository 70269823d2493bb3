from tests.backend.conftest import agent, api, app, settings  # noqa: F401
