"""`graffiti serve`."""

import os
from typing import Annotated

import typer

from graffiti_ray.cli.common import (
    AllowHostOption,
    NoFetchOption,
    StoreOption,
    open_store,
)
from graffiti_ray.cli.output import say

HostOption = Annotated[
    str | None,
    typer.Option(
        "--host",
        metavar="ADDRESS",
        help="Listen here instead of on 127.0.0.1. Beyond loopback, set GRAFFITI_TOKEN.",
    ),
]
PortOption = Annotated[
    int | None,
    typer.Option(
        "--port", min=0, max=65535, metavar="PORT", help="By default 5050; 0 takes any free one."
    ),
]


def serve(
    host: HostOption = None,
    port: PortOption = None,
    no_fetch: NoFetchOption = False,
    allow_host: AllowHostOption = None,
    store: StoreOption = None,
) -> None:
    """Serve the review page and the HTTP APIs.

    \b
    Example:
      graffiti serve --port 8080
    """
    from msgspec.structs import replace

    from graffiti_ray.operations.reading import fetch_settings
    from graffiti_ray.web.server import run_server

    opened = open_store(store)
    configured = opened.settings.serve
    settings = replace(
        configured,
        host=host or configured.host,
        port=configured.port if port is None else port,
        token=os.environ.get("GRAFFITI_TOKEN", "").strip() or configured.token,
    )
    fetching = None if no_fetch else fetch_settings(opened.settings, allow_host)
    run_server(opened, settings, fetching, say)
