"""Names to addresses, and the guard that keeps a crawl out of private networks."""

import asyncio
import secrets
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from itertools import zip_longest

import aiodns
import pycares

from ..outcomes import FetchError, Outcome
from ..settings import CrawlSettings

_CARRY_IPV4 = tuple(map(ip_network, ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")))
_LOCAL_TOO = tuple(map(ip_network, ("192.0.0.0/24", "fec0::/10")))  # which `is_global` lets pass
_MAX_ADDRESSES = 4
_NO_SUCH_NAME = aiodns.error.ARES_ENOTFOUND, aiodns.error.ARES_ENODATA, aiodns.error.ARES_EBADNAME
_MAX_LOOKUPS = 200  # at once; a burst of thousands makes resolvers drop queries


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        carries = any(address in each for each in _CARRY_IPV4)
        address = IPv4Address(address.packed[-4:]) if carries else address.sixtofour or address
    special = address.is_multicast or any(address in each for each in _LOCAL_TOO)
    return address.is_global and not special


def _has_route(address: str) -> bool:
    """Connecting a datagram socket asks the routing table, and sends nothing."""
    with (
        suppress(OSError),
        socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM) as probe,
    ):
        return probe.connect_ex((address, 80)) == 0
    return False


class Resolver:
    def __init__(self, settings: CrawlSettings) -> None:
        self._settings = settings
        self._channels: dict[bool, aiodns.DNSResolver] = {}
        self._lookups = asyncio.Semaphore(_MAX_LOOKUPS)

    def guard(self, name: str, addresses: list[str]) -> tuple[str, ...]:
        """Those of a name's addresses that may be used: IPv4 and IPv6 in turn, where the machine has both."""
        if not self._settings.allow_private and not all(map(is_public, addresses)):
            raise FetchError(Outcome.PRIVATE_ADDRESS, f"{name} is not a public address")
        families = [sorted({each for each in addresses if (":" in each) == v6}) for v6 in (False, True)]
        if all(families):
            families = [each for each in families if _has_route(each[0])] or families
        return tuple(each for pair in zip_longest(*families) for each in pair if each)[:_MAX_ADDRESSES]

    async def look_up(self, name: str) -> list[str]:
        try:
            async with self._lookups, asyncio.timeout(self._settings.timeout):
                answer = await self._channel(search="." not in name).getaddrinfo(
                    name, type=socket.SOCK_STREAM
                )
        except TimeoutError:
            raise FetchError(Outcome.DNS_ERROR, f"{name}: no answer", silent=True) from None
        except aiodns.error.DNSError as failure:
            code, reason = failure.args
            if code not in _NO_SUCH_NAME:
                raise FetchError(Outcome.DNS_ERROR, f"{name}: {reason}", silent=True) from None
        else:
            if answer.nodes:
                return [node.addr[0].decode() for node in answer.nodes]
        raise FetchError(Outcome.NO_SUCH_HOST, name)

    async def look_up_afresh(self, name: str) -> list[str]:
        """Fail if only caches still know the name: ours, or that of a name server that has lost its link."""
        fresh = Resolver(self._settings)
        try:
            try:
                await fresh.look_up(f"{secrets.token_hex(6)}.{name}")
            except FetchError as error:
                if error.outcome is not Outcome.NO_SUCH_HOST:
                    raise
            return await fresh.look_up(name)
        finally:
            await fresh.close()

    def _channel(self, search: bool) -> aiodns.DNSResolver:
        """A search list would turn a dead name into one of its own, so it serves only names with no dot."""
        if search not in self._channels:
            self._channels[search] = aiodns.DNSResolver(
                self._settings.dns,
                timeout=min(self._settings.timeout, 3),
                tries=2,
                flags=pycares.ARES_FLAG_EDNS | (0 if search else pycares.ARES_FLAG_NOSEARCH),
            )
        return self._channels[search]

    async def close(self) -> None:
        for channel in self._channels.values():
            await channel.close()
