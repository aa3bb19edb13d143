"""The crawler's own resolver, over a DNS that knows only the tests' own servers.

A file `names.json` in the working folder, read at each look-up, adds names.
"""

import json
import socket
from pathlib import Path

from scrapy.utils.misc import load_object
from twisted.internet._resolver import GAIResolver

from bookcrawler.settings import TWISTED_DNS_RESOLVER

NAMES = {"start.test": "127.0.0.1", "inside.test": "127.0.0.2"}


def getaddrinfo(name, port, family, kind):
    more = Path("names.json")
    names = NAMES | (json.loads(more.read_text()) if more.exists() else {})
    return socket.getaddrinfo(names.get(name, name), port, family, kind, 0, socket.AI_NUMERICHOST)


class MockResolver(load_object(TWISTED_DNS_RESOLVER)):
    def __init__(self, reactor, cache_size):
        super().__init__(reactor, cache_size)
        self.original_resolver = GAIResolver(reactor, reactor.getThreadPool, getaddrinfo)
