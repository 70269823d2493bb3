"""Keeps other sites' pages and oversized bodies away from the API."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pqlab_backend.kit.errors import ForbiddenError
from pqlab_core.errors import quoted
from pqlab_core.protocol import MAX_UPLOAD_BYTES

MAX_BODY_BYTES = 2**20
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_BROWSER_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_BROWSER_HEADERS)
            await send(message)

        if refusal := _foreign(Headers(scope=scope)):
            await ForbiddenError(refusal).response()(scope, receive, send_with_headers)
            return
        limit = MAX_UPLOAD_BYTES if scope["path"].startswith("/api/agent/jobs/") else MAX_BODY_BYTES
        await self.app(scope, _limited(receive, limit), send_with_headers)


def _foreign(headers: Headers) -> str | None:
    # A foreign Host on loopback is DNS rebinding; a foreign Origin is another site's page.
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _LOOPBACK_HOST.fullmatch(host):
        return f"the Host {quoted(host)} is not this server; use localhost or 127.0.0.1"
    if origin is not None and origin.lower() != f"http://{host.lower()}":
        return f"requests from the origin {quoted(origin)} are refused"
    return None


def _limited(receive: Receive, limit: int) -> Receive:
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, f"the request body is over the limit of {limit // 2**20} MiB")
        return message

    return receive_within_limit
