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
from indexer.web.common import playground
from indexer.web.common.failures import status_and_message
from indexer.web.common.rendering import json_response, page
from indexer.web.common.site import site_of
from indexer.web.pages import grading, listing, reader, refining, search_view
from indexer.web.pages.cards import document_card
from indexer.web.pages.highlighting import Highlighter
from indexer.web.pages.state import SearchState, tunable_parameters

SIMILAR = 5  # documents listed beside the reader
CHARTED = 10  # values of a field on the statistics page

PageNumber = Annotated[int, Query(alias="page", ge=1, le=10**9)]

router = APIRouter(include_in_schema=False)
_route = partial(router.api_route, methods=["GET", "HEAD"])


@_route("/")
async def search(request: Request) -> Response:
    return await site_of(request).queue.run(request, lambda: _search(request))


def _search(request: Request) -> Response:
    site = site_of(request)
    state = SearchState.of(request.query_params.multi_items())
    index = site.index(request)
    view = problem = None
    status = 200
    try:
        if len(index) and search_view.is_search(state):
            view = search_view.search(index, state)
            site.latencies.record(view.seconds)
            # While a query is typed, the page's script reports it only once typing has stopped.
            is_new = not (state["page"] or state.refinements or "x-as-you-go" in request.headers)
            if site.insights and is_new and request.method == "GET":
                site.insights.searched(state["q"], view.results.total)
    except indexer.IndexerError as error:
        status, problem = status_and_message(error)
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
        defaults={name: tunable_parameters(ranker) for name, ranker in rankers.items()},
        watch=site.live.watch_status(site.access.is_owner(request)),
        can_rewrite=language_model.is_configured(),
        # Browsers keep grades by origin, and one port may serve many indexes in turn.
        collection=xxh3_64_hexdigest(bytes(site.live.path)),
    )


@router.post("/fingerprints")
async def fingerprints(request: Request) -> Response:
    """The fingerprint of each doc_id that is here, for a browser to tell which grades apply."""
    doc_ids = TypeAdapter(list[str]).validate_json(await bodies.read_json(request))

    def look_up() -> dict[str, str]:
        index = site_of(request).index(request)
        present = (doc_id for doc_id in set(doc_ids) if doc_id in index)
        return {doc_id: grading.fingerprint(index.document(doc_id)) for doc_id in present}

    return json_response(await run_in_threadpool(look_up))


@_route("/documents")
def documents(
    request: Request, number: PageNumber = 1, q: str = "", uploads: bool = False
) -> Response:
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
        site.set_visitor_cookie(request, response)
    return response


@_route("/document")
def document(
    request: Request, id: str, number: PageNumber = 1, q: str = "", at: int = 0
) -> Response:
    """The reader. `at` is an offset in the text, and chooses the page that holds it."""
    number = at // reader.PART_LENGTH + 1 if at > 0 else number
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
        highlight=Highlighter(index, q),
        sections=reader.sections(stored, min(number, parts)),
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
    """If a token is needed and not sent, the page is empty until its script asks again with one."""
    site = site_of(request)
    report = None
    if not site.access.token or "authorization" in request.headers:
        report = insights_api.read_insights(request)
    pins = site.live.index.settings.pins if report else {}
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
    owner = site.access.is_owner(request) and not site.playground
    return {
        "playground": site.playground is not None,
        "needs_token": needs_token,
        "can_write": owner or needs_token,
        "own": visitor.documents if visitor else {},
    }
