"""Read a request's body into memory, giving up as soon as it is past its limit."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

MAX_FILE_BYTES = 20 * 2**20
MAX_JSON_BYTES = 2**20
_FORM_BYTES = 2**14  # what a form wraps around its file

FILE_TOO_LARGE = f"The file is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it up."
_HOW_TO_SEND = "Send one file as multipart/form-data, as in: curl -F file=@notes.md"


class _InMemoryParser(MultiPartParser):
    spool_max_size = MAX_FILE_BYTES + _FORM_BYTES


async def _limited(request: Request, limit: int, complaint: str) -> AsyncGenerator[bytes, None]:
    """The body's chunks, until it is known to have more than `limit` bytes."""
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise HTTPException(413, complaint)
    received = 0
    async with aclosing(request.stream()) as chunks:
        async for chunk in chunks:
            received += len(chunk)
            if received > limit:
                raise HTTPException(413, complaint)
            yield chunk


async def read_json(request: Request) -> bytes:
    complaint = f"The body is over the limit of {MAX_JSON_BYTES >> 20} MB."
    return b"".join([chunk async for chunk in _limited(request, MAX_JSON_BYTES, complaint)])


async def read_file(request: Request) -> tuple[str, bytes]:
    """The name and content of the one file in a form."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise HTTPException(415, _HOW_TO_SEND)
    chunks = _limited(request, MAX_FILE_BYTES + _FORM_BYTES, FILE_TOO_LARGE)
    try:
        form = await _InMemoryParser(request.headers, chunks, max_files=1, max_fields=10).parse()
    except MultiPartException as error:
        raise HTTPException(400, f"{error.message} {_HOW_TO_SEND}") from None
    for _, file in form.multi_items():
        if isinstance(file, UploadFile):
            data = await file.read()
            await file.close()
            if len(data) > MAX_FILE_BYTES:
                raise HTTPException(413, FILE_TOO_LARGE)
            return file.filename or "", data
    raise HTTPException(422, f"The form holds no file. {_HOW_TO_SEND}")
