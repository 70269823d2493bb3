"""A server's API, with its refusals as the command line's own errors."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import httpx
from pydantic import Field

from pqlab import access_keys, options
from pqlab_core.addresses import origin
from pqlab_core.environment import Environment
from pqlab_core.errors import InputError
from pqlab_workers.https import problem_in, server_client

# For a route that may become a task, and then waits behind other people's.
TASK_TIMEOUT = httpx.Timeout(3600, connect=3)


class _ClientEnvironment(Environment):
    token: str = Field(
        default="", pattern=r"^\s*[ -~]*\s*$", repr=False, description="one line of printable ASCII"
    )


class _AsOwner(httpx.Auth):
    """Sends a data folder's access key, but only to the server that is using that folder now."""

    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        sent = self._sign(request)
        # A server that was starting when the request left has a key by now.
        if (yield request).status_code == 401 and self._sign(request) not in (None, sent):
            yield request

    def _sign(self, request: httpx.Request) -> str | None:
        if (found := access_keys.find(self._data_dir, request.url)) is None:
            return None
        key, host = found
        if request.url.scheme == "http":
            # Another program may have the same port on the other address of localhost.
            request.url = request.url.copy_with(host=host)
        request.headers["Authorization"] = f"Bearer {key}"
        return key


class ServerApi:
    def __init__(self, server: str, ca_pem: str | None) -> None:
        self.origin = origin(server)
        token = _ClientEnvironment.read().token.strip() or None
        self._http = server_client(f"{self.origin}/api", token, ca_pem)
        if token is None:
            self._http.auth = _AsOwner(options.chosen_data_dir())

    def document(self, job_id: int) -> Any:
        return self.request("GET", f"/jobs/{job_id}/document", timeout=TASK_TIMEOUT)

    def request(self, method: str, path: str, **arguments: Any) -> Any:
        try:
            response = self._http.request(method, path, **arguments)
        except httpx.HTTPError as error:
            hint = "; give its CA with --ca-file" if "CERTIFICATE_VERIFY" in str(error) else ""
            raise ConnectionError(f"cannot reach {self.origin}: {error}{hint}") from None
        problem = problem_in(response) if response.is_client_error else None
        if problem and problem[0] == "owner_only":
            raise InputError(
                f"{self.origin} answers only its owner: set PQLAB_DATA_DIR to its data folder, "
                "or PQLAB_TOKEN to the contents of the file owner-token in that folder"
            )
        if problem and response.status_code == 401:
            raise InputError("set PQLAB_TOKEN to a valid API token, from your account's page")
        if problem:
            raise InputError(problem[1])
        if not response.is_success or "json" not in response.headers.get("content-type", ""):
            raise ConnectionError(
                f"{self.origin} did not answer as a pqlab server does (HTTP {response.status_code})"
            )
        return response.json()
