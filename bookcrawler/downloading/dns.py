"""Resolve host names through Scrapy's DNS cache, which its connections then use too."""

import asyncio
import time
from collections import OrderedDict
from typing import Any, cast

from scrapy.resolver import dnscache
from twisted.internet.address import IPv4Address, IPv6Address

_MAX_NAMES = 10_000


class DnsExpiry:
    """Scrapy's DNS cache never expires. This drops an old entry, just before a request to its host.

    If entries expired on a timer, a connection could get another address than the one checked.
    """

    def __init__(self, max_age: float) -> None:
        self._max_age = max_age
        self._asked_at: OrderedDict[str, float] = OrderedDict()

    def forget_if_old(self, hostname: str) -> None:
        if time.monotonic() - self._asked_at.get(hostname, float("-inf")) > self._max_age:
            dnscache.pop(hostname, None)
            self._asked_at[hostname] = time.monotonic()
            if len(self._asked_at) > _MAX_NAMES:
                self._asked_at.popitem(last=False)


async def addresses_of(hostname: str) -> list[str]:
    """Every IPv4 and IPv6 address of a name; none if it is unknown."""
    from twisted.internet import reactor  # only now, or the import would install the wrong one

    receiver = _Receiver()
    cast(Any, reactor).nameResolver.resolveHostName(receiver, hostname)
    await receiver.complete.wait()
    return receiver.addresses


class _Receiver:
    """Twisted's IResolutionReceiver."""

    def __init__(self) -> None:
        self.addresses: list[str] = []
        self.complete = asyncio.Event()

    def resolutionBegan(self, resolution: object) -> None:
        pass

    def addressResolved(self, address: IPv4Address | IPv6Address) -> None:
        self.addresses.append(address.host)

    def resolutionComplete(self) -> None:
        self.complete.set()
