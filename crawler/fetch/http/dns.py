"""Names to addresses, and the guard that keeps a crawl out of private networks."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING

from ..outcomes import FetchError, Outcome
from ..settings import CrawlSettings

if TYPE_CHECKING:
    from aiodns import DNSResolver

_CARRY_IPV4 = tuple(map(ip_network, ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")))
_MISSED_BY_OLD_PYTHONS = tuple(map(ip_network, ("192.0.0.0/24", "64:ff9b:1::/48", "fec0::/10")))
_MAX_ADDRESSES = 3
_MAX_LOOKUPS = 200  # at once; a burst of thousands makes resolvers drop queries


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        carries = any(address in each for each in _CARRY_IPV4)
        address = IPv4Address(address.packed[-4:]) if carries else address.sixtofour or address
    special = address.is_multicast or any(address in each for each in _MISSED_BY_OLD_PYTHONS)
    return address.is_global and not special


class Resolver:
    def __init__(self, settings: CrawlSettings) -> None:
        self._settings = settings
        self._dns: DNSResolver | None = None
        self._lookups = asyncio.Semaphore(_MAX_LOOKUPS)

    def guard(self, name: str, addresses: list[str]) -> tuple[str, ...]:
        """Those of a name's addresses that may be used, IPv4 first."""
        if not self._settings.allow_private and not all(map(is_public, addresses)):
            raise FetchError(Outcome.PRIVATE_ADDRESS, f"{name} is not a public address")
        return tuple(sorted(set(addresses), key=lambda each: (":" in each, each)))[:_MAX_ADDRESSES]

    async def look_up(self, name: str) -> list[str]:
        from aiodns import DNSResolver, error

        if self._dns is None:
            self._dns = DNSResolver(self._settings.dns, timeout=min(self._settings.timeout, 3), tries=2)
        try:
            async with self._lookups, asyncio.timeout(self._settings.timeout):
                answer = await self._dns.getaddrinfo(name, type=socket.SOCK_STREAM)
        except TimeoutError:
            raise FetchError(Outcome.DNS_ERROR, f"{name}: no answer", silent=True) from None
        except error.DNSError as failure:
            code, reason = failure.args
            if code not in (error.ARES_ENOTFOUND, error.ARES_ENODATA, error.ARES_EBADNAME):
                raise FetchError(Outcome.DNS_ERROR, f"{name}: {reason}", silent=True) from None
        else:
            if answer.nodes:
                return [node.addr[0].decode() for node in answer.nodes]
        raise FetchError(Outcome.NO_SUCH_HOST, name)

    async def close(self) -> None:
        if self._dns:
            await self._dns.close()
