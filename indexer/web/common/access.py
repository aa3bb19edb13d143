"""Who may read, and who may write."""

import hmac
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException, Request

from indexer.errors import OptionError

Headers = Mapping[str, str]  # with names in lower case

_PROXY_HEADERS = (
    *("forwarded", "via", "x-real-ip"),
    *("x-forwarded-for", "x-forwarded-host", "x-forwarded-proto"),
)


@dataclass(frozen=True)
class Access:
    """Who may reach a server and change its index. By default, nobody may change it.

    trust_local: with no token, this machine may write. Only for a server bound to loopback.
    token: if set, every write must send it.
    origins: other sites whose pages may read, as "https://example.org"; "*" for all.
    hosts: the names that the server goes by, besides localhost and bare addresses.
    """

    trust_local: bool = False
    token: str | None = field(default=None, repr=False)
    origins: Collection[str] = ()
    hosts: Collection[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "origins", tuple(map(_origin, self.origins)))
        object.__setattr__(self, "hosts", frozenset(map(_named_host, self.hosts)))

    def check_host(self, headers: Headers) -> None:
        """Refuse an unknown host name, which another site may have pointed here: DNS rebinding."""
        name = _host_name(headers.get("host", ""))
        if not (name in self.hosts or _needs_no_dns(name)):
            raise HTTPException(
                400,
                f"This server does not go by the name {name!r}. "
                "If it should, start it with --allow-host and that name.",
            )

    def check_origin(self, method: str, headers: Headers) -> None:
        """Another site may send its visitor here, by a link or a form, and nothing more."""
        if (origin := headers.get("origin")) is not None:
            allowed = not is_foreign(headers) or origin in self.origins or "*" in self.origins
        else:
            navigation = method == "GET" and headers.get("sec-fetch-dest") == "document"
            allowed = navigation or not is_foreign(headers)
        if not allowed:
            raise HTTPException(
                403,
                f"Requests from {origin or 'another site'} are refused. "
                "To let a site search, start the server with --allow-origin and its address.",
            )

    def is_owner(self, request: Request) -> bool:
        """Whether the request may write without sending a token."""
        return (
            self.trust_local
            and not self.token
            and is_loopback(_host_name(request.headers.get("host", "")))
            and not is_foreign(request.headers)
            and not _is_proxied(request)
        )

    def check_write(self, request: Request) -> None:
        if self.is_owner(request):
            return
        if not self.token:
            raise HTTPException(
                403,
                "This server is read-only from here. To allow changes, "
                "start it with INDEXER_TOKEN set and send that token.",
            )
        scheme, _, sent = request.headers.get("authorization", "").partition(" ")
        matches = hmac.compare_digest(sent.strip().encode(), self.token.encode())
        if scheme.lower() != "bearer" or not matches:
            raise HTTPException(
                401,
                "The token is missing or wrong. Send it as 'Authorization: Bearer TOKEN'.",
                {"WWW-Authenticate": "Bearer"},
            )


def _is_proxied(request: Request) -> bool:
    # With a bare proxy_pass, nginx adds no header and names this server as the Host. But it speaks
    # HTTP/1.0, which browsers and curl do not.
    speaks_like_nginx = request.scope.get("http_version") == "1.0"
    return speaks_like_nginx or any(name in request.headers for name in _PROXY_HEADERS)


def is_foreign(headers: Headers) -> bool:
    """Whether a browser sent the request for a page of another origin."""
    # Browsers send this header only to https and loopback addresses.
    site = headers.get("sec-fetch-site")
    if (origin := headers.get("origin")) is None or site == "same-origin":
        return site in ("cross-site", "same-site")
    # The scheme is left out, since a proxy may have taken the TLS off.
    return origin.partition("://")[2] != headers.get("host", "").lower()


def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


@lru_cache(64)
def _needs_no_dns(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return is_loopback(name)
    return True


@lru_cache(64)
def _host_name(host: str) -> str:
    try:
        return (urlsplit(f"//{host}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def _named_host(given: str) -> str:
    if not (name := _host_name(given.rpartition("://")[2])) or "*" in name:
        raise OptionError(f"{given!r} is not a host name, such as search.example.org.")
    return name


def _origin(given: str) -> str:
    """As a browser would send it: in lower case, with no path and no default port."""
    if given == "*":
        return given
    scheme, _, rest = given.lower().partition("://")
    host = rest.partition("/")[0]
    if scheme not in ("http", "https") or not _host_name(host) or "*" in host:
        raise OptionError(f"{given!r} is not an origin, such as https://example.org.")
    return f"{scheme}://{host.removesuffix(':443' if scheme == 'https' else ':80')}"
