"""Which queries a pin is for: those with its words, in its order."""

import re
from collections.abc import Iterable, Mapping

from indexer.analysis import fold
from indexer.errors import OptionError
from indexer.query import tree
from indexer.query.tree import Query

Pins = Mapping[str, str | Iterable[str]]


def read_pins(given: Pins) -> dict[str, list[str]]:
    """What the index records. Of two spellings of one query, the later holds."""
    if not isinstance(given, Mapping):
        raise OptionError('pins takes a mapping, such as {"refund": [doc_id]}.')
    pins = {}
    for query, doc_ids in given.items():
        if not (key := _key(str(query))):
            raise OptionError(f"{query!r} has no words, so nothing can be pinned to it.")
        several = isinstance(doc_ids, Iterable) and not isinstance(doc_ids, str)
        pins[key] = list(dict.fromkeys(map(str, doc_ids if several else [doc_ids])))
    return {key: doc_ids for key, doc_ids in pins.items() if doc_ids}


def key_of(query: Query) -> str | None:
    """None for a query with more than words, such as an exclusion, which a pin might break."""
    if isinstance(query, tree.Filtered):
        return key_of(query.part)
    if isinstance(query, tree.Either):
        return key_of(query.parts[0])
    if isinstance(query, tree.And | tree.Or):
        keys = [key_of(part) for part in query.parts if not isinstance(part, tree.Documents)]
        return None if None in keys else " ".join(filter(None, keys))
    return _key(query.text) if isinstance(query, tree.Word) and not query.field else None


def _key(text: str) -> str:
    return " ".join(re.findall(r"\w+[+#]*|[^\s!-~]", fold(text)))
