"""Parses few uploads at once. A parsed one is ten times its size, and a fleet sends in bursts."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from anyio.lowlevel import RunVar
from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

# Fewer than there are connections, so that uploads never keep a heartbeat from one.
UPLOADS_AT_ONCE = 4
_turns: RunVar[asyncio.Semaphore] = RunVar("upload_turns")


class TakingTurns(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def in_turn(request: Request) -> Response:
            # Received first, so that a slow link holds up nobody. The handler meets a broken one.
            with suppress(ClientDisconnect):
                await request.body()
            if (turns := _turns.get(None)) is None:
                _turns.set(turns := asyncio.Semaphore(UPLOADS_AT_ONCE))
            async with turns:
                return await handle(request)

        return in_turn
