"""The agent's side of the HTTP protocol."""

import httpx

from pqlab_core.model import Record
from pqlab_core.protocol import Claim, ClaimRequest, Heartbeat, Hello, Orders
from pqlab_workers.agent.enrolment import Enrolment


class UnreachableError(Exception):
    """The request may be tried again."""


class RefusedError(Exception):
    """The server understood the request and will never take it."""


_FINAL_REFUSALS = (400, 404, 409, 413, 422)


class ServerClient:
    def __init__(self, enrolment: Enrolment) -> None:
        self._http = httpx.Client(
            base_url=f"{enrolment.server_url}/api/agent",
            headers={
                "Authorization": f"Bearer {enrolment.token}",
                "Content-Type": "application/json",
            },
            timeout=httpx.Timeout(30, connect=3),
            trust_env=False,
        )

    def hello(self, hello: Hello) -> None:
        self._send("/hello", hello)

    def heartbeat(self, beat: Heartbeat) -> Orders:
        return Orders.model_validate_json(self._send("/heartbeat", beat))

    def claim(self, job_id: int, request: ClaimRequest) -> Claim:
        return Claim.model_validate_json(self._send(f"/jobs/{job_id}/claim", request))

    def post(self, path: str, body: bytes) -> bytes:
        try:
            response = self._http.post(path, content=body)
        except httpx.HTTPError as error:
            raise UnreachableError(f"{type(error).__name__}: {error}") from None
        if response.is_success:
            return response.content
        problem = _problem(response)
        # A proxy's own error page says nothing about the request, so only ours is final.
        if problem and response.status_code in _FINAL_REFUSALS:
            raise RefusedError(problem)
        raise UnreachableError(f"HTTP {response.status_code}: {problem or response.reason_phrase}")

    def _send(self, path: str, body: Record) -> bytes:
        return self.post(path, body.model_dump_json().encode())


def _problem(response: httpx.Response) -> str | None:
    try:
        problem = response.json()
        return str(problem["detail"]) if "error" in problem else None
    except (ValueError, KeyError, TypeError):
        return None
