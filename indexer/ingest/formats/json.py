"""Read a JSON file of records, in any of the shapes that programs export."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from indexer.ingest.files.decoding import decode, encoding_for, read_bytes
from indexer.ingest.reader_types import (
    Batch,
    InvalidRecordError,
    ReadContext,
    SourceFile,
    UnreadableError,
)
from indexer.ingest.records.batching import batched
from indexer.ingest.records.column_roles import (
    field_names,
    refuse_many_fields,
    require_chosen_columns,
    simplified,
)
from indexer.ingest.records.documents import Normaliser
from indexer.ingest.records.ids import IdAssigner
from indexer.ingest.records.keyed import has_prose, keyed_records
from indexer.ingest.records.plain import TOO_DEEP, plain
from indexer.schema import Document

PlacedRecords = Iterator[tuple[int | str, Any]]  # each with its line, or such as "record 7"

_DECODER = json.JSONDecoder(strict=False)  # a raw tab in a string can mean only a tab
_GAP = re.compile(r"\s*")
_ARRAY_OF_OBJECTS = re.compile(r"\s*\[\s*[{\]]")
_NOT_RECORDS = "it is not a collection of records. Save it as a list of objects"


def read(file: SourceFile, context: ReadContext) -> Iterator[Batch]:
    return parse(read_bytes(file.path), file, context)


def parse(data: bytes, file: SourceFile, context: ReadContext) -> Iterator[Batch]:
    text = decode(data, encoding_for(data, context))
    assigner = IdAssigner(file.id_prefix)
    documents: Iterable[Document] = _documents(_records(text, file, context), context, assigner)
    if context.stray:
        documents = list(documents)
        refuse_many_fields(set(field_names(documents)))
    return batched(documents, file.size, assigner)


def lenient_loads(line: bytes) -> Any:
    """Parse one line as Python's json module writes it, with NaN and lone surrogates."""
    try:
        return plain(_DECODER.decode(line.decode()))
    except UnicodeDecodeError:
        raise InvalidRecordError("the line is not UTF-8 (--encoding names another)") from None
    except (ValueError, RecursionError) as error:
        raise InvalidRecordError(_syntax_error(error)) from None


def _syntax_error(error: Exception) -> str:
    """Why some JSON did not parse, naming the usual mistakes."""
    if not isinstance(error, json.JSONDecodeError):
        return TOO_DEEP if isinstance(error, RecursionError) else "a number has too many digits"
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if after.startswith("```"):
        cause = "a Markdown code fence"
    elif after.startswith(("//", "/*", "#")):
        cause = "a comment"
    elif after == "," or re.match(r",\s*[]}]", before[-1:] + after):
        cause = "a trailing comma"
    else:
        cause = f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
    return f"not valid JSON ({cause})"


def _documents(
    records: PlacedRecords, context: ReadContext, assigner: IdAssigner
) -> Iterator[Document]:
    normaliser = Normaliser(context.options.columns)
    names: set[str] = set()
    for place, record in records:
        try:
            document = normaliser.document(record := plain(record))
            yield from assigner.assign(document, normaliser.id_kind(record, document))
            names.update(record)
        except InvalidRecordError as error:
            context.reject(place, error)
    if names:
        require_chosen_columns(names, context)


def _records(text: str, file: SourceFile, context: ReadContext) -> PlacedRecords:
    """Each record with its line or, inside a wrapper, its number."""
    if array := _ARRAY_OF_OBJECTS.match(text):
        yield from _sequence(text, array.end() - 1, context, in_array=True)
        return
    if not text.strip():
        return
    try:
        value, end = _DECODER.raw_decode(text, _after_spaces(text, 0))
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise UnreadableError(f"line {line} is {_syntax_error(error)}. Fix it") from None
    if isinstance(value, dict) and (text[end:].strip() or file.appendable):
        yield from _sequence(text, 0, context, in_array=False)
    else:
        records = _unwrap(value, context, was_named=not file.in_folder)
        yield from ((f"record {number}", record) for number, record in enumerate(records, 1))


def _sequence(text: str, position: int, context: ReadContext, in_array: bool) -> PlacedRecords:
    """The values from `position` on, with their lines, parsed one by one to save memory."""
    line, counted = 1, 0
    while (position := _after_spaces(text, position)) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        if in_array and text[position] == "]":
            # Scrapy's -o appends a second array to the first.
            following = _ARRAY_OF_OBJECTS.match(text, position + 1)
            in_array = following is not None
            position = following.end() - 1 if following else position + 1
            continue
        try:
            value, position = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            context.reject(getattr(error, "lineno", line), _syntax_error(error))
            # The next record starts on a line that is indented as this one's.
            indent = re.escape(text[text.rfind("\n", 0, position) + 1 : position])
            resume = re.compile(rf"\n{indent}(?=\{{)").search(text, position)
            if not resume:
                context.report(f"{context.name}: no record was found after line {line}.")
                return
            position = resume.end()
            continue
        yield line, value
        position = _after_spaces(text, position)
        position += text.startswith(",", position)
    if in_array:
        context.reject(line, "the file ends before its closing ], so records may be missing")


def _after_spaces(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _unwrap(value: object, context: ReadContext, was_named: bool) -> list[Any]:
    """The records in a value that is not itself a list of them.

    `was_named` allows looser guesses, which suit a file that the user named. In a folder they
    would index files such as package.json.
    """
    if not isinstance(value, dict) or not value:
        raise UnreadableError(_NOT_RECORDS)
    chosen = set(map(simplified, context.options.columns.values()))
    strings = {simplified(name) for name, item in value.items() if isinstance(item, str)}
    if strings & {"text", "body", "content", "contents", "abstract", *chosen}:
        return [value]
    if (records := keyed_records(value, chosen)) is not None:
        return records
    lists = [items for items in _lists(value) if has_prose(items[0], chosen)]  # {"books": [{…}]}
    if lists and (was_named or "name" not in strings):
        return [record for items in lists for record in items]
    if was_named and has_prose(value, chosen):
        return [value]
    if was_named and (lists := [items for items in _lists(value) if isinstance(items[0], dict)]):
        return max(lists, key=len)
    raise UnreadableError(_NOT_RECORDS)


def _lists(wrapper: dict[str, Any], depth: int = 2) -> Iterator[list[Any]]:
    """The non-empty lists in an object, down to `depth` more levels."""
    for item in wrapper.values():
        if isinstance(item, list) and item:
            yield item
        elif isinstance(item, dict) and depth:
            yield from _lists(item, depth - 1)
