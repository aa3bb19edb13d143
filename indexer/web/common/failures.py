"""Turn an error into a status and a message that a visitor may see."""

import logging
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

import indexer
from indexer.display import printable
from indexer.web.common.rendering import json_response, page

log = logging.getLogger("indexer")


def status_and_message(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException(status_code=404):
            return 404, "There is nothing at this address. The API is described at /docs."
        case HTTPException():
            return error.status_code, error.detail
        case ValidationError() | RequestValidationError():
            # FastAPI's location of a problem starts with "query" or "path".
            skip = 1 if isinstance(error, RequestValidationError) else 0
            complaints = (_complaint(each, each["loc"][skip:]) for each in error.errors()[:3])
            return 422, " ".join(dict.fromkeys(complaints))
        case indexer.UnknownDocumentError():
            return 404, str(error)
        case indexer.OptionError() | indexer.QueryError():
            return 422, str(error)
        case indexer.NoIndexError():
            return 409, "The index is missing from the disk. Build it again with `make index`."
        case ClientDisconnect():
            return 400, "The request was cut short."
    # The other messages name files on the server, so they go to its log.
    log.error(printable(str(error)))
    match error:
        case indexer.IndexBusyError():
            return 409, "Another process is writing the index. Try again when it has finished."
        case indexer.SourceError():
            return 409, "The index's source files cannot be read. The server's log says why."
    return 503, "The index cannot be used just now. The server's log says why."


def _complaint(problem: Mapping[str, Any], place: Sequence[str | int]) -> str:
    if problem["type"] == "extra_forbidden" and len(place) == 1:
        return f"There is no parameter {place[0]!r}. They are listed at /docs."
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{place[0]}: {message}." if place else f"{message}."


def failure(request: Request, error: Exception) -> Response:
    status, message = status_and_message(error)
    if request.scope["path"].startswith(("/api/", "/healthz")):
        response = json_response({"detail": message}, status)
    else:
        root = "../" * (request.scope["path"].count("/") - 1) or "./"
        heading = HTTPStatus(status).phrase
        response = page(request, "error", status, heading=heading, message=message, root=root)
    response.headers.update(getattr(error, "headers", None) or {})
    return response


HANDLERS: dict[int | type[Exception], Callable[..., Any]] = dict.fromkeys(
    (
        HTTPException,
        ValidationError,
        RequestValidationError,
        ClientDisconnect,
        indexer.IndexerError,
    ),
    failure,
)
