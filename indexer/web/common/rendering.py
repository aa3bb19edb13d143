"""Write an answer as JSON, or as a page in which every value is escaped."""

from typing import Any

import orjson
from fastapi import Request, Response
from jinja2 import Environment, PackageLoader, StrictUndefined

from indexer.web.common import wording
from indexer.web.common.site import site_of

_templates = Environment(
    loader=PackageLoader("indexer.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals["root"] = "./"  # Addresses are relative, so the pages work under any path.
_templates.filters |= wording.FILTERS


def json_response(value: object, status: int = 200) -> Response:
    body = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, status, None, "application/json")


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    site = site_of(request)
    # A visitor to a public server is shown no links to the owner's pages.
    is_visitor = not (site.playground or site.access.is_owner(request))
    values |= {"brand": site.brand, "is_visitor": is_visitor, "has_insights": bool(site.insights)}
    html = _templates.get_template(f"{template}.html").render(values)
    return Response(html.encode(errors="replace"), status, None, "text/html")
