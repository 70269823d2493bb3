from tests.backend.conftest import agent, api, app, settings
from tests.browser.conftest import browser, console_errors, page

__all__ = ["agent", "api", "app", "browser", "console_errors", "page", "settings"]
