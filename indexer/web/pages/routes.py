"""The pages, rendered on the server."""

import math
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter
from xxhash import xxh3_64_hexdigest

import indexer
from indexer.display import printable
from indexer.query import language_model
from indexer.web.api import bodies
from indexer.web.api import insights as insights_api
from indexer.web.api import routes as api
from indexer.web.common import commits, playground
from indexer.web.common.failures import describe
from indexer.web.common.rendering import json_response, page
from indexer.web.common.site import site_of
from indexer.web.pages import listing, reader, refining, searching, topics
from indexer.web.pages.cards import document_card
from indexer.web.pages.marking import Marker
from indexer.web.pages.state import State, tunable

SIMILAR = 5
CHARTED = 10  # values of a field

Number = Annotated[int, Query(alias="page", ge=1, le=10**9)]

router = APIRouter(include_in_schema=False)
_route = partial(router.api_route, methods=["GET", "HEAD"])


@_route("/")
async def search(request: Request) -> Response:
    return await site_of(request).queue.run(request, lambda: _search(request))


def _search(request: Request) -> Response:
    site, state = site_of(request), State.of(request.query_params.multi_items())
    index, view, status, problem = site.index(request), None, 200, None
    try:
        if len(index) and searching.is_search(state):
            view = searching.search(index, state)
            site.latencies.record(view.seconds)
            # The page's script says for itself when typing has come to rest.
            is_new = not (state["page"] or state.refinements or "x-as-you-go" in request.headers)
            if site.insights and is_new and request.method == "GET":
                site.insights.searched(state["q"], view.results.total)
    except indexer.IndexerError as error:
        status, problem = describe(error)
    rankers = {name: indexer.make_ranker(name) for name in indexer.RANKERS} | {"": index.ranker}
    return page(
        request,
        "search",
        status,
        state=state,
        view=view,
        problem=problem,
        index=index,
        orders=refining.sort_orders(index.fields),
        numbers=refining.offered(index.fields, "number"),
        defaults={name: tunable(ranker) for name, ranker in rankers.items()},
        watch=site.live.watch_status(site.access.is_owner(request.headers)),
        can_rewrite=language_model.is_configured(),
        # Browsers keep grades by origin, and one port may serve many indexes in turn.
        collection=xxh3_64_hexdigest(bytes(site.live.path)),
    )


@router.post("/marks")
async def marks(request: Request) -> Response:
    """Of some doc_ids, those that are here: a browser asks which of its grades still apply."""
    doc_ids = TypeAdapter(list[str]).validate_json(await bodies.read_json(request))

    def look_up() -> dict[str, str]:
        index = site_of(request).index(request)
        return {each: topics.mark(index.document(each)) for each in set(doc_ids) if each in index}

    return json_response(await run_in_threadpool(look_up))


@_route("/documents")
def documents(request: Request, number: Number = 1, q: str = "", uploads: bool = False) -> Response:
    site = site_of(request)
    listed, total = listing.documents(site.index(request), q.strip(), uploads, number)
    response = page(
        request,
        "documents",
        cards=[document_card(document) for document in listed],
        total=total,
        asked={"q": q.strip(), "uploads": int(uploads)},
        number=number,
        pages=math.ceil(total / listing.PAGE_SIZE),
        max_bytes=bodies.MAX_FILE_BYTES,
        too_large=bodies.FILE_TOO_LARGE,
        limits=playground,
        **_rights(request),
    )
    if site.playground:  # before the first upload, which a second may overtake
        site.recognise(request, response)
    return response


@_route("/document")
def document(request: Request, id: str, number: Number = 1, q: str = "", at: int = 0) -> Response:
    """`at` is a place in the text, and stands for the page that it is on."""
    number = at // reader.PART + 1 if at > 0 else number
    site = site_of(request)
    index = site.index(request)
    stored = index.document(id)
    parts = reader.count_parts(stored)
    return page(
        request,
        "document",
        document=stored,
        card=document_card(stored),
        url=printable(site.url(request, stored)),
        query=q,
        marked=Marker(index, q),
        passages=reader.passages(stored, min(number, parts)),
        number=min(number, parts),
        pages=parts,
        similar=[document_card(hit.short_fields) for hit in index.similar(id, SIMILAR)],
        **_rights(request),
    )


@_route("/stats")
def statistics(request: Request) -> Response:
    site = site_of(request)
    index = site.index(request)
    labels = dict.fromkeys(refining.offered(index.fields, "label"), CHARTED)
    facets = index.search("", 0, ranker="bm25", filter={}, facets=labels).facets
    return page(
        request,
        "statistics",
        stats=api.statistics(request),
        recent=site.latencies.recent()[-100:],
        histogram=site.latencies.histogram(),
        facets={name: n for name, n in facets.items() if len(n) > 1 and max(n.values()) > 1},
        **_rights(request),
    )


@_route("/insights")
def insights(request: Request) -> Response:
    """Without the token it is a frame, which its script fills once it has one."""
    site, report = site_of(request), None
    if not site.access.token or "authorization" in request.headers:
        report = insights_api.read_insights(request)
    pins = commits.settings(site.live.index).pins if report else {}
    rights = _rights(request) | {"needs_token": bool(site.access.token)}
    return page(request, "insights", report=report, pins=pins, **rights)


@_route("/logo")
async def logo(request: Request) -> Response:
    brand = site_of(request).brand
    return Response(brand.logo, media_type=brand.logo_type)


@_route("/brand.css")
async def colours(request: Request) -> Response:
    return Response(site_of(request).brand.stylesheet, media_type="text/css")


@_route("/docs")
def reference(request: Request) -> Response:
    base = f"{str(request.base_url).rstrip('/')}{request.app.state.base_path}/"
    return page(request, "reference", openapi=request.app.openapi(), base=base, **_rights(request))


def _rights(request: Request) -> dict[str, Any]:
    """Which controls to show. The API decides for itself what it allows."""
    site = site_of(request)
    visitor = site.visitor(request)
    needs_token = bool(site.access.token) and not site.playground
    owner = site.access.is_owner(request.headers) and not site.playground
    return {
        "playground": site.playground is not None,
        "needs_token": needs_token,
        "can_write": owner or needs_token,
        "own": visitor.documents if visitor else {},
    }
