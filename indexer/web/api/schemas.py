"""Describe the API's requests and answers for OpenAPI."""

import operator
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

import indexer
from indexer.web.common.latency import Latency


class Explanation(BaseModel):
    name: str
    value: float
    details: dict[str, Any]
    parts: list["Explanation"]
    formula: str


class PassageList(BaseModel):
    query: str
    passages: list[indexer.Passage]


class Hit(BaseModel):
    doc_id: str
    score: float
    title: str
    url: str
    snippet: str
    fields: dict[str, Any]
    passages: list[indexer.Passage] | None = None
    explanation: Explanation | None = None


class Results(BaseModel):
    query: str
    corrected: str | None
    total: int
    hits: list[Hit]
    facets: dict[str, dict[str, int]] | None = None
    excluded: list[str] | None = None
    completed: str | None = None
    suggestion: str | None = None
    rewritten: str | None = None
    notice: str | None = None


class Suggestions(BaseModel):
    query: str
    suggestions: list[str]


class DocumentSummary(BaseModel):
    doc_id: str
    title: str
    url: str


class DocumentList(BaseModel):
    total: int
    page: int
    documents: list[DocumentSummary]


class Change(BaseModel):
    doc_id: str
    title: str
    status: Literal["added", "replaced", "skipped", "deleted"]
    # Such as a code page that was assumed.
    notes: list[str] = Field(default=[], exclude_if=operator.not_)


@dataclass(frozen=True)
class Stats(indexer.Stats):
    latency_ms: Latency


class Health(BaseModel):
    status: Literal["ok"]
    documents: int
    generation: int


class Failure(BaseModel):
    detail: str


FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "Bad input, or not allowed; `detail` names the cause."}
}


def in_query(model: type[BaseModel]) -> dict[str, Any]:
    """OpenAPI's description of a model's fields as the parameters of a URL."""
    schema = model.model_json_schema()
    return {
        "parameters": [
            {
                "name": name,
                "in": "query",
                "required": name in schema.get("required", ()),
                "description": each["description"],
                # In a URL an option is left out, not null, and its first type is the one to send.
                "schema": each.get("anyOf", [each])[0],
            }
            for name, each in schema["properties"].items()
        ]
    }


def in_body(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


UPLOAD = in_body(
    "multipart/form-data",
    {
        "type": "object",
        "required": ["file"],
        "properties": {
            "file": {
                "type": "string",
                "format": "binary",
                "description": "A page, PDF, office file, e-book or text, up to 20 MB.",
            }
        },
    },
)
