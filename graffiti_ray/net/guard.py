"""The address guard. It is the connection's resolver, so what it checked is what is used."""

import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor

from aiohttp.abc import AbstractResolver, ResolveResult

from graffiti_ray.net.addresses import Address, Allowance, literal_address
from graffiti_ray.net.failure import FetchError

REMEMBER_S = 60
# Threads of their own: a name that is slow to resolve must not hold up parsing.
_lookups = ThreadPoolExecutor(32, "resolver")


def _look_up(host: str) -> list[Address]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError, UnicodeError:
        return []
    return [address for *_, place in found if (address := literal_address(str(place[0])))]


class Guard(AbstractResolver):
    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self._known: dict[str, asyncio.Future[list[Address]]] = {}
        self._known_since = time.monotonic()

    async def permitted(self, host: str) -> list[Address]:
        """The host's addresses that may be reached. Call it for every hop.

        aiohttp itself asks no resolver about a literal address, or when it uses a proxy.
        """
        literal = literal_address(host)
        addresses = [literal] if literal else await asyncio.shield(self._lookup(host))
        if not addresses:
            raise FetchError("name not found")
        if permitted := [a for a in addresses if self._allowance.permits(host, a)]:
            return permitted
        raise FetchError(f"private address: use --allow-host {host}", "blocked")

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=str(address),
                port=port,
                family=socket.AF_INET if address.version == 4 else socket.AF_INET6,
                proto=socket.IPPROTO_TCP,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await self.permitted(host)
        ]

    async def close(self) -> None:
        self._known.clear()

    def _lookup(self, host: str) -> asyncio.Future[list[Address]]:
        if time.monotonic() - self._known_since > REMEMBER_S:
            self._known, self._known_since = {}, time.monotonic()
        if host not in self._known:
            loop = asyncio.get_running_loop()
            self._known[host] = loop.run_in_executor(_lookups, _look_up, host)
        return self._known[host]
