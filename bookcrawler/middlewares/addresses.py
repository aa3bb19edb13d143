"""Keep links from leading the crawler into the user's own network."""

from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any

from scrapy import Request
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.httpobj import urlparse_cached

from bookcrawler.component import Component
from bookcrawler.frontier import Fate
from bookcrawler.scheduling.visit import Verdict

_NAT64 = IPv6Network("64:ff9b::/96")


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):  # which may be an IPv4 address in disguise
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast


class PublicAddressesOnly(Component):
    """Refuse a private or loopback address, unless the user started on that machine."""

    async def process_request(self, request: Request) -> None:
        allowed = self.settings.getbool("ALLOW_PRIVATE_ADDRESSES")
        if allowed or self.spider.scope.is_start_machine(request.url):
            return
        hostname = urlparse_cached(request).hostname or ""
        address = hostname if ":" in hostname else await _resolve(hostname)
        if not is_public(address):
            raise Verdict(Fate.PRIVATE, f"{hostname} is at {address}")


async def _resolve(hostname: str) -> str:
    """Ask Scrapy's resolver. It caches, so the address checked is the one connected to."""
    import twisted.internet

    reactor: Any = twisted.internet.reactor
    return str(await maybe_deferred_to_future(reactor.resolve(hostname)))
