"""Lets an upload wait as bytes. Parsed, it is ten times the size, and a fleet sends in bursts."""

from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

from pqlab_backend.kit.slots import connection_slot


class ParsedInTurn(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def in_turn(request: Request) -> Response:
            # Received first, so that a slow link holds up nobody. The handler meets a broken one.
            with suppress(ClientDisconnect):
                await request.body()
            async with connection_slot(request):
                return await handle(request)

        return in_turn
