from tests.backend.conftest import api, app, settings

__all__ = ["api", "app", "settings"]
