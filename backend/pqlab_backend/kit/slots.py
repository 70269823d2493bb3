"""Requests queue here for a connection, which costs no thread.

Threads that waited on the pool itself would starve those that hold its connections.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from anyio.lowlevel import RunVar
from fastapi import Depends, Request

# However long the backlog, no more than these stand before an urgent request. With fewer, a large
# fleet's heartbeats would take most of the turns.
MOST_AHEAD = 48
_admission: RunVar[asyncio.Semaphore] = RunVar("admission")


async def _mark_urgent(request: Request) -> None:
    request.state.urgent = True


URGENT = [Depends(_mark_urgent)]


@asynccontextmanager
async def connection_slot(request: Request) -> AsyncIterator[None]:
    """A request that has one already goes straight on."""
    if getattr(request.state, "has_slot", False):
        yield
        return
    if (admission := _admission.get(None)) is None:
        _admission.set(admission := asyncio.Semaphore(MOST_AHEAD))
    urgent = getattr(request.state, "urgent", False)
    async with nullcontext() if urgent else admission, request.app.state.connection_slots:
        request.state.has_slot = True
        try:
            yield
        finally:
            request.state.has_slot = False
