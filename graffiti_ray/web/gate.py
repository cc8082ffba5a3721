"""What every request passes through: access, limits, and faults turned into sentences."""

import asyncio
import logging

from aiohttp import web
from aiohttp.typedefs import Handler

from graffiti_ray.settings.serve import ServeSettings
from graffiti_ray.web import access, page
from graffiti_ray.web.bodies import BODY
from graffiti_ray.web.refusals import Refusal, as_refusal, overloaded, problem_reply

SMALL_BODY = 100_000  # always has room, so that big requests cannot crowd out usual ones
BIG_BODIES = 4  # of the greatest size that are held at once
SAFE_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
}


class Gate:
    def __init__(self, settings: ServeSettings, public_paths: set[str]) -> None:
        """`public_paths` tell nothing about the store, and need no token."""
        self._settings = settings
        self._public_paths = public_paths
        self._held: dict[int, int] = {}  # bytes received, for each request in progress

    @web.middleware
    async def middleware(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            response = await self._admit(request, handler)
        except Exception as error:
            refusal = as_refusal(error, request)
            if refusal is None:
                logging.getLogger(__name__).exception("A request failed")
                refusal = Refusal(500, "Graffiti has a fault: its log says more.")
            response = problem_reply(refusal)
        response.headers.update(SAFE_HEADERS)
        if origin := access.invited_origin(request, self._settings):
            response.headers["Access-Control-Allow-Origin"] = origin
        return response

    async def _admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        settings = self._settings
        access.check_host(request, settings)
        if request.path not in page.FILES:  # the bookmarklet opens the page from any site
            access.check_origin(request, settings)
        if request.path in self._public_paths:
            return await handler(request)
        if request.method == "OPTIONS" and access.invited_origin(request, settings):
            return web.Response(status=204, headers=PREFLIGHT_HEADERS)
        access.check_client(request, settings)
        if len(self._held) >= settings.max_requests:
            raise overloaded("requests")
        self._held[id(request)] = 0
        try:
            request[BODY] = await self._receive(request) if request.body_exists else b""
            return await handler(request)
        finally:
            del self._held[id(request)]
            request.pop(BODY, None)  # an idle connection keeps its last request

    async def _receive(self, request: web.Request) -> bytes:
        if request.headers.get("Content-Encoding", "identity").lower() != "identity":
            raise Refusal(415, "Send the request's body uncompressed.")
        self._hold(request, request.content_length or 0)
        body = bytearray()
        try:
            async with asyncio.timeout(self._settings.request_timeout_s):
                async for chunk in request.content.iter_any():
                    body += chunk
                    self._hold(request, len(body))
        except TimeoutError as error:
            raise Refusal(408, "The request's body took too long to arrive.") from error
        except (ConnectionError, web.RequestPayloadError) as error:
            raise Refusal(400, "The request's body was cut short.") from error
        return bytes(body)

    def _hold(self, request: web.Request, size: int) -> None:
        limit = self._settings.max_request_bytes
        if size > limit:
            raise Refusal(
                413, f"The request is over {limit:,} bytes (the setting max_request_bytes)."
            )
        if size > self._held[id(request)]:
            self._held[id(request)] = size
            big = (held for held in self._held.values() if held > SMALL_BODY)
            if size > SMALL_BODY and sum(big) > BIG_BODIES * limit:
                raise overloaded("big requests")
