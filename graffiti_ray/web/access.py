"""Who may ask: this machine's own programs, or whoever has the token. Never a foreign page."""

import hmac
import ipaddress
import re
from base64 import b64decode
from functools import lru_cache

from aiohttp import web

from graffiti_ray.errors import UsageError
from graffiti_ray.settings.serve import ServeSettings
from graffiti_ray.web.replies import Refusal

GOOD_TOKEN = re.compile(r"[!-~]{16,}")
PORT = re.compile(r":\d*$")
MAKE_TOKEN = "python -c 'import secrets; print(secrets.token_urlsafe())'"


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


def check_token(request: web.Request, settings: ServeSettings) -> None:
    if settings.token and not hmac.compare_digest(_offered_token(request), settings.token.encode()):
        raise Refusal(
            401,
            "Send the server's token as `Authorization: Bearer TOKEN`.",
            {"WWW-Authenticate": "Bearer"},
        )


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
