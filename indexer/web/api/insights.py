"""The API's routes for the insights: what was searched for, and synonyms and pins to answer it."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

import indexer
from indexer.web.api import bodies, schemas
from indexer.web.common.insights import MAX_QUERY, Insights, InsightsReport
from indexer.web.common.site import site_of

router = APIRouter(responses=schemas.FAILURES, generate_unique_id_function=lambda route: route.name)


class SearchEvent(BaseModel):
    q: str = Field(max_length=MAX_QUERY, description="What was searched for.")
    opened: str | None = Field(None, description="The doc_id of the hit that was opened, if any.")


class SynonymGroup(BaseModel):
    words: list[str] = Field(min_length=2, max_length=50, description="Words that mean the same.")


class Pin(BaseModel):
    q: str = Field(max_length=MAX_QUERY, description="A query of plain words.")
    doc_ids: list[str] = Field(max_length=50, description="Its first hits; none unpins it.")


def _body(model: type[BaseModel]) -> dict[str, object]:
    return schemas.in_body("application/json", model.model_json_schema())


def _insights_for_owner(request: Request) -> Insights:
    site = site_of(request)
    if not site.insights:
        raise HTTPException(409, "No searches are kept. Start the server with --insights.")
    site.access.check_write(request)
    return site.insights


@router.get("/api/insights")
def read_insights(request: Request) -> InsightsReport:
    """The commonest searches, those that found nothing and those that nobody clicked."""
    return _insights_for_owner(request).report()


@router.get("/api/insights/topics", response_class=Response)
def export_topics(request: Request) -> Response:
    """Every search that is kept, the commonest first, as topics for `indexer eval`."""
    queries = _insights_for_owner(request).queries()
    lines = (f"{number}\t{query}\n" for number, query in enumerate(queries, 1))
    return Response("".join(lines), media_type="text/plain")


@router.post("/api/insights", status_code=204, openapi_extra=_body(SearchEvent))
async def record(request: Request) -> None:
    """Count a search whose typing has come to rest, or the opening of one of its hits."""
    site = site_of(request)
    event = SearchEvent.model_validate_json(await bodies.read_json(request))
    if not (insights := site.insights):
        return
    index = site.live.index
    if event.opened is None:
        insights.searched(event.q, await run_in_threadpool(lambda: index.search(event.q, 0).total))
    elif event.opened in index:
        insights.opened(event.q, event.opened)


@router.post("/api/synonyms", status_code=204, openapi_extra=_body(SynonymGroup))
async def add_synonyms(request: Request) -> None:
    """Add a group to the index's synonyms."""
    site = site_of(request)
    site.check_shared_write(request)
    group = SynonymGroup.model_validate_json(await bodies.read_json(request)).words

    def add(index: indexer.Index) -> None:
        if isinstance(groups := index.settings.synonyms or [], str):
            raise indexer.OptionError("This index takes its synonyms from WordNet alone.")
        index.configure(synonyms=groups if group in groups else [*groups, group])

    await run_in_threadpool(site.live.change, add)


@router.post("/api/pins", status_code=204, openapi_extra=_body(Pin))
async def pin(request: Request) -> None:
    """Put some documents first for a query, in place of any that were pinned to it."""
    site = site_of(request)
    site.check_shared_write(request)
    asked = Pin.model_validate_json(await bodies.read_json(request))

    def change(index: indexer.Index) -> None:
        for doc_id in asked.doc_ids:
            index.document(doc_id)  # raises if it is unknown
        query = index.search(asked.q, 0).corrected or asked.q  # Pins apply after spelling.
        index.configure(pins=index.settings.pins | {query: asked.doc_ids})

    await run_in_threadpool(site.live.change, change)
