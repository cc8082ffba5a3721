"""Which addresses a link may reach."""

import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from graffiti_ray.errors import UsageError
from graffiti_ray.net.url_parts import host_of

Address = IPv4Address | IPv6Address
NAT64 = ip_network("64:ff9b::/96")
GLOBAL_UNICAST = ip_network("2000::/3")
HOST_NAME = re.compile(r"[\w-]+(\.[\w-]+)*")


def literal_address(host: str) -> Address | None:
    with suppress(ValueError):
        return ip_address(host)
    return None


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        # These carry an IPv4 address, which is where the packets end up.
        if address in NAT64:
            return is_public(IPv4Address(int(address) & 0xFFFFFFFF))
        if inner := address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
        return address in GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast


class Allowance:
    """Public addresses, and the private ones that the user named."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._names: set[str] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in entries:
            for part in entry.split(","):
                self._add(part.strip())

    def permits(self, host: str, address: Address) -> bool:
        plain = getattr(address, "ipv4_mapped", None) or address
        return (
            is_public(address)
            or host.lower().rstrip(".") in self._names
            or any(plain in network for network in self._networks)
        )

    def _add(self, entry: str) -> None:
        # People also paste a URL, or leave the port on.
        host = host_of(entry) if "://" in entry else "" if "/" in entry else host_of(f"//{entry}")
        for candidate in (entry, host):
            with suppress(ValueError):
                self._networks.append(ip_network(candidate, strict=False))
                return
        with suppress(UnicodeError):
            if HOST_NAME.fullmatch(name := host.encode("idna").decode()):
                self._names.add(name)
                return
        raise UsageError(f"“{entry}” is no host name, address or CIDR range such as 10.0.0.0/8.")
