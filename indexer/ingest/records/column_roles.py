"""Recognise the columns that hold the id, URL, title and text, by their usual names."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Literal

from indexer.errors import SourceError
from indexer.ingest.reader_types import ReadContext, UnreadableError

# Where a record's id comes from:
#   own: a column called doc_id, or one that the user named as the id
#   local: a column such as `id`, whose values another file may well use for other records
#   url, content: a hash of the record's URL, or of all its fields
IdKind = Literal["own", "local", "url", "content"]

MOST_STRAY_FIELDS = 100  # An index has room for 1,000 in all.

# Best first, as `simplified` spells them.
USUAL_NAMES = {
    "doc_id": ("docid", "id", "docno", "documentid"),
    "url": ("url", "link", "uri", "href", "permalink"),
    "title": ("title", "name", "headline"),
    "text": (
        "text",
        "body",
        "content",
        "contents",
        "fulltext",
        "abstract",
        "description",
        "summary",
    ),
    "fetched_at": ("fetchedat",),
    "deleted": ("deleted",),
}


@lru_cache(maxsize=4096)
def simplified(name: str) -> str:
    """A name without its letter case, spaces and punctuation: "Doc ID" and "doc_id" are one."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def role_of(name: str) -> str | None:
    """The field that a column of this name usually is."""
    return next((ours for ours, usual in USUAL_NAMES.items() if simplified(name) in usual), None)


def renames(names: Collection[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The new name of each column that must change its name.

    `chosen` maps our fields to the columns that the user named for them. A column whose name is
    taken by another, such as `text`, becomes `original_text`.
    """
    spelt = {simplified(name): name for name in reversed(list(names))}
    roles: dict[str, str] = {}
    for ours, theirs in chosen.items():
        if name := theirs if theirs in names else spelt.get(simplified(theirs)):
            roles[name] = ours
    for ours, usual in USUAL_NAMES.items():
        found = [ours] if ours in names else [spelt[name] for name in usual if name in spelt]
        found = [name for name in found if name not in roles]
        if found and ours not in roles.values():
            roles[found[0]] = ours
    displaced = {ours: f"original_{ours}" for ours in roles.values() if ours in names}
    return {theirs: ours for theirs, ours in (displaced | roles).items() if theirs != ours}


def id_column(names: Collection[str], chosen: Mapping[str, str]) -> tuple[str, IdKind]:
    """The name of the column of ids, if there is one, and their kind."""
    theirs = {ours: name for name, ours in renames(names, chosen).items()}.get("doc_id", "doc_id")
    own = simplified(theirs) in ("docid", simplified(chosen.get("doc_id", "")))
    return theirs, "own" if own else "local"


def require_chosen_columns(names: Collection[str], context: ReadContext) -> None:
    """Refuse a column that the user named if the source has neither it nor the field itself."""
    present = set(map(simplified, names))
    for ours, theirs in context.options.columns.items():
        if present.isdisjoint((simplified(theirs), simplified(ours), "deleted")):
            fault = (
                f"there is no column {theirs!r} to use as {ours}. "
                f"Name one of: {', '.join(map(repr, sorted(names)[:30]))}"
            )
            raise (
                UnreadableError(fault)
                if context.stray
                else SourceError(f"{context.name}: {fault}.")
            )


def field_names(value: object, name: str = "") -> Iterator[str]:
    """The name of each plain value within `value`, such as "shop.city". A name may repeat."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from field_names(inner, f"{name}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from field_names(inner, name)
    else:
        yield name


def refuse_many_fields(names: Collection[str]) -> None:
    """Refuse a stray file that is so wide that it is more likely a matrix than records."""
    if len(names) > MOST_STRAY_FIELDS:
        raise UnreadableError(f"it has {len(names):,} fields. To index it, name it as a source")
