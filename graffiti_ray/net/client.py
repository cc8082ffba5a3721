"""HTTP requests, each hop of which is guarded, polite and bounded."""

import asyncio
import errno
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore

import aiohttp
from yarl import URL

from graffiti_ray.net import robots
from graffiti_ray.net.addresses import Allowance
from graffiti_ray.net.failure import FetchError
from graffiti_ray.net.guard import Guard
from graffiti_ray.net.links import exact_url, refuse_unless_typed
from graffiti_ray.net.refusals import heed_refusal
from graffiti_ray.net.sites import Sites
from graffiti_ray.settings.crawl import FetchSettings

REDIRECTS = (301, 302, 303, 307, 308)
TRIES = 3  # of a request that is answered with "later"


@dataclass
class Response:
    url: URL  # after redirects
    status: int
    headers: Mapping[str, str]
    body: bytes = b""

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "")


@dataclass
class Request:
    allow_hosts: tuple[str, ...] = ()  # beyond those of the settings
    headers: Mapping[str, str] = field(default_factory=dict)
    typed: str = ""  # the URL that the user typed, if this request is for it or stems from it
    method: str = "GET"
    body: bytes | None = None
    use_proxy: bool = True
    vet: Callable[[Response], None] | None = None  # raises to spare the body's download
    moved: Callable[[Response], str | None] | None = None  # finds a redirect in the body
    for_robots: bool = False
    spent_s: float = 0  # on the network; waiting for a turn is not the server's fault


class Client:
    def __init__(self, settings: FetchSettings, sites: Sites | None = None) -> None:
        Allowance(settings.allow_hosts)  # refuses a mistyped entry at once
        self.requests = 0  # that have ended, well or not
        self._settings = settings
        self._sites = sites or Sites(settings)
        self._proxies = getproxies_environment()
        contact = f" (+{settings.contact})" if settings.contact else ""
        self._user_agent = f"{robots.PRODUCT}/{version('graffiti-ray')}{contact}"
        self._guards: dict[tuple[str, ...], Guard] = {}
        # One for each guard, or a link could use a connection that another was allowed.
        self._sessions: dict[Guard | None, aiohttp.ClientSession] = {}

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    async def request(self, url: str | URL, request: Request) -> Response:
        """A response with status 2xx or 304; any other outcome is a FetchError."""
        with _translating():
            target = exact_url(str(url))
            for hop in range(1 + (5 if request.for_robots else self._settings.max_redirects)):
                refuse_unless_typed(target, request.typed, is_redirect=hop > 0)
                response = await self._hop(target, request)
                if response.status in REDIRECTS and "Location" in response.headers:
                    location: str | None = response.headers["Location"]
                elif response.status >= 300 and not (response.status == 304 and request.headers):
                    raise FetchError(f"HTTP {response.status}", http_status=response.status)
                else:
                    location = request.moved(response) if request.moved else None
                if location is None:
                    return response
                target = exact_url(location, target)
        raise FetchError("too many redirects", http_status=response.status)

    async def _hop(self, url: URL, request: Request) -> Response:
        if url.scheme not in ("http", "https") or not url.raw_host:
            raise FetchError("not an http or https URL", "skipped")
        guard = self._guard(request.allow_hosts)
        async with asyncio.timeout(self._settings.timeout_s):
            await guard.permitted(url.raw_host)

        async def download(url: URL) -> bytes:
            return (await self.request(url, Request(request.allow_hosts, for_robots=True))).body

        max_wait_s = self._settings.max_wait_s
        with self._sites.visit(url.raw_host.rstrip(".")) as site:
            if not request.for_robots and url.host not in self._settings.ignore_robots:
                await robots.check_allowed(site, url, download)
            for _ in range(TRIES):
                async with site.turn():
                    response = await self._send(url, request, guard)
                    if not heed_refusal(site, response.status, response.headers, max_wait_s):
                        break
        return response

    async def _send(self, url: URL, request: Request, guard: Guard) -> Response:
        proxy, began = self._proxy(url) if request.use_proxy else None, time.monotonic()
        session = self._session(None if proxy else guard)
        try:
            async with (
                asyncio.timeout(self._settings.timeout_s - request.spent_s),
                session.request(
                    request.method,
                    url,
                    data=request.body,
                    headers=request.headers,
                    allow_redirects=False,
                    proxy=proxy,
                ) as answer,
            ):
                response = Response(url, answer.status, answer.headers)
                if answer.status < 300:
                    if request.vet:
                        request.vet(response)
                    response.body = await self._read(answer, request)
                return response
        finally:
            self.requests += 1
            request.spent_s += time.monotonic() - began

    async def _read(self, answer: aiohttp.ClientResponse, request: Request) -> bytes:
        limit = robots.MAX_BYTES if request.for_robots else self._settings.max_bytes
        chunks: list[bytes] = []
        size = 0
        announced = 0 if request.for_robots else answer.content_length or 0
        while max(size, announced) <= limit:
            if not (chunk := await answer.content.readany()):
                return b"".join(chunks)
            chunks.append(chunk)
            size += len(chunk)
        if request.for_robots:
            return b"".join(chunks)[:limit].rpartition(b"\n")[0]
        raise FetchError(f"too large: over {limit:,} bytes (the setting max_bytes)", "skipped")

    def _guard(self, allow_hosts: tuple[str, ...]) -> Guard:
        if allow_hosts not in self._guards:
            self._guards[allow_hosts] = Guard(Allowance(self._settings.allow_hosts + allow_hosts))
        return self._guards[allow_hosts]

    def _proxy(self, url: URL) -> str | None:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if not proxy or proxy_bypass_environment(f"{url.raw_host}:{url.port}", self._proxies):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    def _session(self, guard: Guard | None) -> aiohttp.ClientSession:
        if guard not in self._sessions:
            self._sessions[guard] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    resolver=guard, use_dns_cache=False, limit=0, keepalive_timeout=3
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": self._user_agent},
                timeout=aiohttp.ClientTimeout(),
                max_field_size=65536,  # real security policies outgrow the default
                max_line_size=65536,
            )
        return self._sessions[guard]


@contextmanager
def _translating() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise FetchError("timed out") from error
    except aiohttp.ClientConnectorCertificateError as error:
        detail = getattr(error.certificate_error, "verify_message", "bad certificate")
        raise FetchError(f"TLS error: {detail}") from error
    except (aiohttp.ClientSSLError, ssl.SSLError) as error:
        raise FetchError("TLS error") from error
    except (aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError) as error:
        raise FetchError("the proxy refuses") from error
    except aiohttp.ClientConnectorError as error:
        refused = error.errno == errno.ECONNREFUSED
        raise FetchError("connection refused" if refused else "cannot connect") from error
    except (aiohttp.ClientConnectionError, OSError) as error:
        raise FetchError("connection lost") from error
    except ValueError as error:
        raise FetchError("invalid URL", "skipped") from error
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
        raise FetchError("damaged response") from error
