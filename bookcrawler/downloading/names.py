"""Look a host's name up, in the cache from which Scrapy's connections then take the address."""

import asyncio
import time
from collections import OrderedDict
from typing import Any

from scrapy.resolver import dnscache

_REMEMBERED = 10_000


class Names:
    """Scrapy never forgets an address. Here one is forgotten when it is old and asked for again.

    Were it to expire by itself, the address connected to might not be the one that was checked.
    """

    def __init__(self, max_age: float) -> None:
        self._max_age = max_age
        self._asked_at: OrderedDict[str, float] = OrderedDict()

    def forget_if_old(self, hostname: str) -> None:
        if time.monotonic() - self._asked_at.get(hostname, float("-inf")) > self._max_age:
            dnscache.pop(hostname, None)
            self._asked_at[hostname] = time.monotonic()
            if len(self._asked_at) > _REMEMBERED:
                self._asked_at.popitem(last=False)


async def addresses_of(hostname: str) -> list[str]:
    """Every IPv4 and IPv6 address of a name; none if it is unknown."""
    import twisted.internet

    reactor: Any = twisted.internet.reactor
    receiver = _Receiver()
    reactor.nameResolver.resolveHostName(receiver, hostname)
    await receiver.complete.wait()
    return receiver.addresses


class _Receiver:
    """Twisted's IResolutionReceiver."""

    def __init__(self) -> None:
        self.addresses: list[str] = []
        self.complete = asyncio.Event()

    def resolutionBegan(self, resolution: object) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self.addresses.append(address.host)

    def resolutionComplete(self) -> None:
        self.complete.set()
