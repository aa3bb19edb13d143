"""A request in the form that the frontier can keep."""

from typing import Any, NamedTuple

import orjson
from scrapy import Request, Spider


class Link(NamedTuple):
    url: str  # absolute, but not yet normalized
    request: str = ""  # from `serialize_request`; empty means a plain GET for the spider's `parse`
    priority: int = 0


def serialize_request(**arguments: Any) -> str:
    """Arguments of `Request` as JSON, with the callback given by name."""
    given = {name: value for name, value in arguments.items() if value}
    return orjson.dumps(given).decode() if given else ""


def link_of(request: Request, spider: Spider) -> Link:
    callback = getattr(request.callback, "__name__", "")
    if request.callback and getattr(spider, callback, None) != request.callback:
        raise ValueError(f"{request}: the callback has to be a method of the spider")
    if request.method != "GET" or request.errback:
        raise ValueError(f"{request}: the frontier keeps only GET requests, with no errback")
    arguments = serialize_request(
        callback=callback,
        cb_kwargs=request.cb_kwargs,
        meta={key: value for key, value in request.meta.items() if key != "is_start_request"},
        headers=dict(request.headers.to_tuple_list()),
    )
    return Link(request.url, arguments, request.priority)


def request_of(url: str, serialized: str, spider: Spider) -> Request:
    arguments = orjson.loads(serialized or "{}")
    callback = getattr(spider, arguments.pop("callback", "parse"))
    return Request(url, callback=callback, **arguments)
