"""The JSON API. A plain `def` runs in a thread, and an `async def` on the event loop."""

import time
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from indexer.display import is_link
from indexer.web.api import bodies, parameters, schemas
from indexer.web.api.parameters import MAX_K
from indexer.web.common import uploads
from indexer.web.common.rendering import json_response
from indexer.web.common.routing import PlainRoute
from indexer.web.common.site import Site, site_of

NO_INDEX = "There is no index yet. Build one with `make index`, or upload a document."

router = APIRouter(responses=schemas.FAILURES, generate_unique_id_function=lambda route: route.name)
# Searches read their own parameters: FastAPI's way with a model takes longer than the search.
searches = APIRouter(
    responses=schemas.FAILURES,
    generate_unique_id_function=lambda route: route.name,
    route_class=PlainRoute,
)


@searches.get(
    "/api/search",
    response_model=schemas.Results,
    openapi_extra=schemas.in_query(parameters.Search),
)
async def search(request: Request) -> Response:
    """The best hits for a query: the object that `indexer search --json` prints."""
    asked = parameters.Search.from_query_string(request.scope["query_string"])
    return await _answer(request, asked)


@searches.post(
    "/api/search",
    response_model=schemas.Results,
    openapi_extra=schemas.in_body("application/json", parameters.Search.model_json_schema()),
)
async def search_by_post(request: Request) -> Response:
    """The same search, with its parameters as a JSON object."""
    asked = parameters.Search.model_validate_json(await bodies.read_json(request))
    return await _answer(request, asked)


async def _answer(request: Request, asked: parameters.Search) -> Response:
    site = site_of(request)
    if asked.is_light and site.live.is_quick and not site.playground:
        return _search(site, request, asked)
    return await site.queue.run(request, lambda: _search(site, request, asked))


def _search(site: Site, request: Request, asked: parameters.Search) -> Response:
    start = time.perf_counter()
    index = site.index(request)
    results = asked.run(index)
    answer = results.to_dict()
    for field, counts in results.facets.items():  # JSON's keys are strings.
        answer["facets"][field] = {str(value): count for value, count in counts.items()}
    for shown, hit in zip(answer["hits"], results, strict=True):
        if asked.passages:
            shown["passages"] = [asdict(each) for each in hit.passages[: asked.passages]]
        if not is_link(shown["url"]):
            for each in shown, *shown.get("passages", ()):
                each["url"] = site.deep_url(request, hit.short_fields, each["url"])
        if asked.explain:
            shown["explanation"] = hit.explain().to_dict()
    if not (site.live.exists or len(index)):
        answer["notice"] = NO_INDEX
    if site.insights and asked.record and asked.page == 1 and asked.filters is None:
        site.insights.searched(asked.q, results.total)
    site.latencies.record(time.perf_counter() - start)
    return json_response(answer)


@searches.get(
    "/api/passages",
    response_model=schemas.PassageList,
    openapi_extra=schemas.in_query(parameters.PassageSearch),
)
async def passages(request: Request) -> Response:
    """The best passages across documents, each with its heading and a link to it."""
    site = site_of(request)
    asked = parameters.PassageSearch.from_query_string(request.scope["query_string"])

    def find() -> Response:
        index = site.index(request)
        found = [
            each
            if is_link(each.url)
            else replace(each, url=site.deep_url(request, index.document(each.doc_id), each.url))
            for each in asked.run(index)
        ]
        return json_response({"query": asked.q, "passages": found})

    return await site.queue.run(request, find)


@router.get("/healthz", response_model=schemas.Health)
@router.head("/healthz", include_in_schema=False)
async def health(request: Request) -> Response:
    """That the server is up, and which commit it serves."""
    index = site_of(request).live.index
    return json_response({"status": "ok", "documents": len(index), "generation": index.generation})


@router.get("/api/suggest")
def suggest(
    request: Request,
    q: Annotated[str, Query(description="What has been typed so far.")],
    k: Annotated[int, Query(ge=0, le=100, description="The most suggestions to give.")] = 8,
) -> schemas.Suggestions:
    """Titles, labels, headings and words that complete a query."""
    return schemas.Suggestions(query=q, suggestions=site_of(request).index(request).suggest(q, k))


@router.get(
    "/api/explain",
    response_model=schemas.Explanation,
    openapi_extra=schemas.in_query(parameters.Explain),
)
def explain(request: Request) -> Response:
    """Why a document scores as it does: a tree, by term and field, whose parts add up."""
    asked = parameters.Explain.from_query_string(request.scope["query_string"])
    index = site_of(request).index(request)
    ranker = asked.chosen_ranker(index.ranker)
    why = index.explain(
        asked.q, asked.doc_id, ranker=ranker, correct=asked.correct, syntax=asked.syntax
    )
    return json_response(why.to_dict())


@router.get("/api/documents")
def list_documents(
    request: Request,
    k: Annotated[int, Query(ge=0, le=MAX_K, description="Documents on a page.")] = 50,
    page: Annotated[int, Query(ge=1, le=10**9, description="Counts from 1.")] = 1,
) -> schemas.DocumentList:
    """The documents, in an order that holds until the next commit."""
    site = site_of(request)
    index = site.index(request)
    entries = [
        schemas.DocumentSummary(
            doc_id=each["doc_id"], title=each.get("title", ""), url=site.url(request, each)
        )
        for each in index.documents((page - 1) * k, k)
    ]
    return schemas.DocumentList(total=len(index), page=page, documents=entries)


@router.post("/api/documents", status_code=201, openapi_extra=schemas.UPLOAD)
async def upload_document(request: Request, response: Response) -> schemas.Change:
    """Add a file, or replace its earlier upload. If it is already there: 200, and "skipped"."""
    site = site_of(request)
    site.check_write(request)
    notes: list[str] = []
    name, data = await bodies.read_file(request)
    document = await run_in_threadpool(uploads.to_document, name, data, notes.append)
    status, doc_id = await run_in_threadpool(site.add, request, response, document)
    if status == "skipped":
        response.status_code, notes = 200, []
    return schemas.Change(doc_id=doc_id, title=document["title"], status=status, notes=notes)


@router.get("/api/documents/{doc_id:path}", response_model=dict[str, Any])
def read_document(request: Request, doc_id: str) -> Response:
    """Every stored field of a document."""
    site = site_of(request)
    document = site.index(request).document(doc_id)
    if "url" in document:
        document = document | {"url": site.url(request, document)}
    return json_response(document)


@router.delete("/api/documents/{doc_id:path}")
def delete_document(request: Request, doc_id: str) -> schemas.Change:
    """Delete a document. No later build brings it back."""
    site = site_of(request)
    site.check_write(request)
    title = site.index(request).document(doc_id).get("title", "")
    site.delete(request, doc_id)
    return schemas.Change(doc_id=doc_id, title=title, status="deleted")


@router.get("/api/stats")
def statistics(request: Request) -> schemas.Stats:
    """The size of the index, and how long the latest searches took."""
    site = site_of(request)
    stats = site.index(request).stats()
    model = stats.model and PurePath(stats.model).name  # It may be a folder on the server.
    return schemas.Stats(**asdict(replace(stats, model=model)), latency_ms=site.latencies.summary())


@router.post("/api/index/rebuild")
def rebuild_index(request: Request) -> schemas.Stats:
    """Read the index's sources again, keeping uploads and deletes. Searches go on meanwhile."""
    site = site_of(request)
    site.check_shared_write(request)
    site.live.change(lambda index: index.update(rebuild=True))
    return statistics(request)
