"""Serves the built dashboard. Every path outside the API is one of its pages."""

from pathlib import Path

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

STATIC = Path(__file__).resolve().parent / "_static"
# The build packs scripts and style sheets in these ways. The smallest is first.
_PACKED = {"br": ".br", "gzip": ".gz"}
_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8"}


class Dashboard(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=STATIC, check_dir=False)

    async def check_config(self) -> None:
        if not STATIC.is_dir():
            raise HTTPException(404, "this installation was built without the dashboard")

    async def get_response(self, path: str, scope: Scope) -> Response:
        if path.partition("/")[0] == "api":
            raise HTTPException(404, "there is no such route; see /api/openapi.json")
        if path.startswith("assets/"):
            response = await self._asset(path, scope)
            # Their names carry a hash of their content.
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
            return response
        response = await super().get_response(
            path if path == "favicon.svg" else "index.html", scope
        )
        response.headers["Cache-Control"] = "no-cache"
        return response

    async def _asset(self, path: str, scope: Scope) -> Response:
        if media_type := _TYPES.get(Path(path).suffix):
            offers = Headers(scope=scope).get("accept-encoding", "").replace(" ", "").split(",")
            for encoding, suffix in _PACKED.items():
                if encoding in offers and self.lookup_path(path + suffix)[1]:
                    response = await super().get_response(path + suffix, scope)
                    response.headers["Content-Type"] = media_type
                    response.headers["Content-Encoding"] = encoding
                    response.headers["Vary"] = "Accept-Encoding"
                    return response
        return await super().get_response(path, scope)
