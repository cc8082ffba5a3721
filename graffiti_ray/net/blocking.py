"""Requests from code that is not asynchronous."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from graffiti_ray.net.client import Client, Request, Response
from graffiti_ray.settings.crawl import FetchSettings


def run_to_end[Result](work: Coroutine[Any, Any, Result]) -> Result:
    """Like `asyncio.run`, but also in a notebook, whose own loop is already running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)


def request_once(url: str, request: Request, settings: FetchSettings) -> Response:
    """Raises FetchError."""

    async def send() -> Response:
        client = Client(settings)
        try:
            return await client.request(url, request)
        finally:
            await client.close()

    return run_to_end(send())
