"""Keep links from leading the crawler into the user's own network."""

import re
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError
from scrapy.utils.httpobj import urlparse_cached

from bookcrawler.component import Component
from bookcrawler.downloading.dns import DnsExpiry, addresses_of
from bookcrawler.frontier import Fate
from bookcrawler.scheduling.visit import Verdict

_NAT64 = IPv6Network("64:ff9b::/96")
_PRIVATE_NAME = re.compile(r"[^.]*|.*\.(local|localhost|localdomain|internal|lan|home|corp|arpa)")


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):  # which may be an IPv4 address in disguise
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast


class PublicAddressesOnly(Component):
    """Refuse a private or loopback address, unless the user started on that machine."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._names = DnsExpiry(self.settings.getfloat("DNSCACHE_MAX_AGE"))

    async def process_request(self, request: Request) -> None:
        url = urlparse_cached(request)
        hostname = url.hostname or ""
        self._names.forget_if_old(hostname)
        allowed = self.settings.getbool("ALLOW_PRIVATE_ADDRESSES")
        if allowed or self.spider.scope.is_start_machine(request.url):
            return
        addresses = [hostname] if ":" in hostname else await addresses_of(hostname)
        if private := [address for address in addresses if not is_public(address)]:
            raise Verdict(Fate.PRIVATE, f"{hostname} is at {private[0]}")
        if not addresses:  # then only a proxy can look it up, and only the name can be judged
            proxies = getproxies() if self.settings.getbool("HTTPPROXY_ENABLED") else {}
            if not request.meta.get("proxy", url.scheme in proxies and not proxy_bypass(hostname)):
                raise CannotResolveHostError(hostname)
            if _PRIVATE_NAME.fullmatch(hostname):
                raise Verdict(Fate.PRIVATE, f"{hostname} is a name of a private network")
