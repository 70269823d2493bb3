"""The server's settings, for an endpoint."""

from typing import Annotated

from fastapi import Depends, Request

from pqlab_backend.settings import Settings


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


Configured = Annotated[Settings, Depends(_settings)]
