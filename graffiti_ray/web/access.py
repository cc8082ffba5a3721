"""Who may ask: the user's own programs, or whoever has the token. Never a foreign page."""

import asyncio
import hmac
import ipaddress
import os
import re
import secrets
from base64 import b64decode
from contextlib import suppress
from functools import lru_cache
from weakref import WeakSet

from aiohttp import web

from graffiti_ray.errors import UsageError
from graffiti_ray.progress import Notify
from graffiti_ray.settings.serve import ServeSettings
from graffiti_ray.store.layout import Store
from graffiti_ray.web.peers import peer_user
from graffiti_ray.web.refusals import Refusal

GOOD_TOKEN = re.compile(r"[!-~]{16,}")
PORT = re.compile(r":\d*$")
TOKEN_FILE = "serve.token"
ROOT = 0
MAKE_TOKEN = "python -c 'import secrets; print(secrets.token_urlsafe())'"

_admitted: WeakSet[asyncio.BaseTransport] = WeakSet()  # a connection never changes its user


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """By spelling alone: anybody can point a name of their own at 127.0.0.1."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_exposure(settings: ServeSettings) -> None:
    if settings.token is None and not is_loopback(settings.host):
        raise UsageError(
            f"Listening on {settings.host} needs a token: set GRAFFITI_TOKEN, or `token` under"
            f" [serve] in graffiti.toml. This makes one: {MAKE_TOKEN}"
        )
    if settings.token is not None and not GOOD_TOKEN.fullmatch(settings.token):
        raise UsageError(
            f"A token has 16 or more ASCII characters and no space. This makes one: {MAKE_TOKEN}"
        )


def kept_token(store: Store, notify: Notify) -> str:
    """For a system that cannot tell who connects: whoever can read the store can read this."""
    path = store.path / TOKEN_FILE
    try:
        with suppress(FileExistsError), open(path, "x", opener=_for_owner_only) as file:
            file.write(secrets.token_urlsafe())
        token = path.read_text().strip()
    except OSError:
        token = ""
    if not GOOD_TOKEN.fullmatch(token):
        raise UsageError(f"Cannot keep a token in {path}: set GRAFFITI_TOKEN to one: {MAKE_TOKEN}")
    notify(f"This system does not tell which user connects, so clients need the token in {path}")
    return token


def _for_owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def check_host(request: web.Request, settings: ServeSettings) -> None:
    """Stops DNS rebinding. With a token any name will do, as a rebound page lacks the token."""
    if settings.token is None and not is_loopback(PORT.sub("", request.host)):
        raise Refusal(403, "Without a token, this server answers only as localhost or 127.0.0.1.")


def invited_origin(request: web.Request, settings: ServeSettings) -> str | None:
    origin = request.headers.get("Origin", "")
    invited = (allowed.rstrip("/").lower() for allowed in settings.allow_origins)
    return origin if origin in invited else None


def check_origin(request: web.Request, settings: ServeSettings) -> None:
    origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
    # Browsers send no Origin with an image or a link, and Sec-Fetch-Site only to safe addresses.
    own_site = site in (None, "same-origin", "none")
    own_origin = origin in (None, f"http://{request.host}", f"https://{request.host}")
    if not (own_site and own_origin) and not invited_origin(request, settings):
        raise Refusal(
            403,
            "Other web pages may not use this server, unless the setting allow_origins names them.",
        )


def check_client(request: web.Request, settings: ServeSettings) -> None:
    if settings.token is None:
        if not _is_own_user(request.transport):
            raise Refusal(
                403,
                "This server answers only the user who started it. To let others in, give it a"
                " token in GRAFFITI_TOKEN.",
            )
    elif not hmac.compare_digest(_offered_token(request), settings.token.encode()):
        raise Refusal(
            401,
            "Send the server's token as `Authorization: Bearer TOKEN`.",
            {"WWW-Authenticate": "Bearer"},
        )


def _is_own_user(transport: asyncio.BaseTransport | None) -> bool:
    """Root could read the store anyway."""
    if transport is None:
        return False
    if transport not in _admitted:
        ends = transport.get_extra_info("peername"), transport.get_extra_info("sockname")
        if None in ends or peer_user(*ends) not in (os.geteuid(), ROOT):
            return False
        _admitted.add(transport)
    return True


def _offered_token(request: web.Request) -> bytes:
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    offered = credentials.strip().encode(errors="replace")
    if scheme.lower() != "basic":
        return offered if scheme.lower() == "bearer" else b""
    # Annif's clients set no header, but take a password in the base URL.
    try:
        return b64decode(offered).partition(b":")[2]
    except ValueError:
        return b""
