"""A DNS resolver that knows only the addresses of the tests' own servers."""

from twisted.internet.defer import succeed
from twisted.internet.interfaces import IResolverSimple
from zope.interface import implementer

NAMES = {"start.test": "127.0.0.1", "inside.test": "127.0.0.2", "127.0.0.2": "127.0.0.2"}


@implementer(IResolverSimple)
class MockResolver:
    def __init__(self, reactor):
        self.reactor = reactor

    def install_on_reactor(self):
        self.reactor.installResolver(self)

    def getHostByName(self, name, timeout=()):
        return succeed(NAMES[name])
