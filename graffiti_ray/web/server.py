"""Putting the server together, and running it until it is told to stop."""

import asyncio
import logging
import os
import signal
import sys
from contextlib import suppress

from aiohttp import web
from aiohttp.http import HttpProcessingError
from msgspec.structs import replace

from graffiti_ray.errors import GraffitiError
from graffiti_ray.progress import Notify
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.settings.serve import ServeSettings
from graffiti_ray.store.layout import Store
from graffiti_ray.web import annif, api, apply_api, page, review_api, topics_api
from graffiti_ray.web.access import check_exposure, kept_token
from graffiti_ray.web.auto_training import train_when_due
from graffiti_ray.web.bodies import json_reply
from graffiti_ray.web.endpoints import describe
from graffiti_ray.web.gate import Gate
from graffiti_ray.web.peers import tells_peer_users
from graffiti_ray.web.service import SERVICE, Service

ENDPOINTS = [*api.ENDPOINTS, *review_api.ENDPOINTS, *topics_api.ENDPOINTS, *apply_api.ENDPOINTS]
OPENAPI_PATH = "/api/openapi.json"
BACKLOG = 1024
SHUTDOWN_SECONDS = 5
# How long a thread with a big document may keep the event loop from Python's lock.
SWITCH_SECONDS = 0.0002


def run_server(
    store: Store,
    settings: ServeSettings,
    fetching: FetchSettings | None,
    notify: Notify,
) -> None:
    check_exposure(settings)
    if settings.token is None and not tells_peer_users():
        settings = replace(settings, token=kept_token(store, notify))
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    sys.setswitchinterval(SWITCH_SECONDS)
    asyncio.run(_serve(Service(store, settings, fetching, notify)))


def make_app(service: Service) -> web.Application:
    public = {*page.FILES, OPENAPI_PATH, *(each.path for each in ENDPOINTS if each.public)}
    app = web.Application(middlewares=[Gate(service.settings, public).middleware])
    app[SERVICE] = service
    app.add_routes(web.route(each.method, each.path, each.handle) for each in ENDPOINTS)
    app.add_routes([web.get(OPENAPI_PATH, _send_description), *annif.routes])
    app.add_routes(web.get(path, page.send_file) for path in page.FILES)
    return app


def _is_our_fault(record: logging.LogRecord) -> bool:
    """A client that speaks no HTTP has had its 400, and needs no traceback in the log."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


async def _send_description(request: web.Request) -> web.Response:
    return json_reply(describe(ENDPOINTS))


async def _serve(service: Service) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    runner = web.AppRunner(
        make_app(service), access_log=None, auto_decompress=False, shutdown_timeout=SHUTDOWN_SECONDS
    )
    await runner.setup()
    service.notify(
        f"Serving the review page and the APIs at {await _listen(runner, service.settings)}"
    )
    chores = [
        asyncio.create_task(_warm_up(service)),
        asyncio.create_task(
            train_when_due(service.store, service.commands, service.settings.catch_up_s)
        ),
    ]
    await stopping.wait()
    for chore in chores:
        chore.cancel()
    await runner.cleanup()
    await service.close()


async def _warm_up(service: Service) -> None:
    await service.model.tagger_if_any()
    with suppress(GraffitiError):  # the request that needs it will say why
        await service.read(service.index.counts)


async def _listen(runner: web.AppRunner, settings: ServeSettings) -> str:
    host = settings.host.strip("[]")
    try:
        await web.TCPSite(runner, host, settings.port, backlog=BACKLOG).start()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise GraffitiError(
            f"Cannot listen on {host}, port {settings.port} ({cause}): change --host or --port."
        ) from error
    return f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}/"
