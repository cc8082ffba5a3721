"""Putting the server together, and running it until it is told to stop."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable

from aiohttp import web
from aiohttp.http import HttpProcessingError

from graffiti_ray.errors import GraffitiError
from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.settings.serve import ServeSettings
from graffiti_ray.store.layout import Store
from graffiti_ray.web import annif, page
from graffiti_ray.web.access import check_exposure
from graffiti_ray.web.api import OPERATIONS
from graffiti_ray.web.catching_up import catch_up
from graffiti_ray.web.endpoints import describe
from graffiti_ray.web.gate import Gate
from graffiti_ray.web.replies import json_reply
from graffiti_ray.web.service import SERVICE, Service

OPENAPI_PATH = "/api/openapi.json"
BACKLOG = 1024
SHUTDOWN_SECONDS = 5
# How long a thread with a big document may keep the event loop from Python's lock.
SWITCH_SECONDS = 0.0002


def run_server(
    store: Store,
    settings: ServeSettings,
    fetching: FetchSettings | None,
    notify: Callable[[str], None],
) -> None:
    check_exposure(settings)
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    sys.setswitchinterval(SWITCH_SECONDS)
    asyncio.run(_serve(Service(store, settings, fetching, notify)))


def make_app(service: Service) -> web.Application:
    public = {*page.FILES, OPENAPI_PATH, *(op.path for op in OPERATIONS if op.public)}
    app = web.Application(middlewares=[Gate(service.settings, public).middleware])
    app[SERVICE] = service
    app.add_routes(web.route(op.method, op.path, op.handle) for op in OPERATIONS)
    app.add_routes([web.get(OPENAPI_PATH, _send_description), *annif.routes])
    app.add_routes(web.get(path, page.send_file) for path in page.FILES)
    return app


def _is_our_fault(record: logging.LogRecord) -> bool:
    """A client that speaks no HTTP has had its 400, and needs no traceback in the log."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


async def _send_description(request: web.Request) -> web.Response:
    return json_reply(describe(OPERATIONS))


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
        asyncio.create_task(service.model.refresh()),
        asyncio.create_task(catch_up(service.store, service.commands, service.settings.catch_up_s)),
    ]
    await stopping.wait()
    await asyncio.gather(runner.cleanup(), service.commands.close())
    for chore in chores:
        chore.cancel()
    await service.inputs.close()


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
