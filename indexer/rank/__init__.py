"""Rankers by name, and the stages that refine a similarity's best documents."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from indexer.errors import OptionError
from indexer.rank.auto import Auto
from indexer.rank.stage import Stage
from indexer.scoring.bm25 import BM25, BM25F
from indexer.scoring.boolean import Boolean
from indexer.scoring.ranker import Ranker
from indexer.scoring.tfidf import TfIdf, TfIdfFields, TfIdfLength

__all__ = [
    "BM25",
    "BM25F",
    "RANKERS",
    "Auto",
    "Boolean",
    "Ranker",
    "Stage",
    "TfIdf",
    "TfIdfFields",
    "TfIdfLength",
    "make_ranker",
]

RANKERS: dict[str, type[Ranker]] = {
    each.name: each for each in (Auto, BM25, BM25F, TfIdf, TfIdfFields, TfIdfLength, Boolean)
}


def make_ranker(ranker: str | Ranker | Mapping[str, Any], **parameters: Any) -> Ranker:
    """A ranker from its name or its `settings()`, with any parameters that are not None."""
    parameters = {key: value for key, value in parameters.items() if value is not None}
    if isinstance(ranker, Mapping):
        parameters = {**ranker, **parameters}
        ranker = parameters.pop("name", "")
    if not isinstance(ranker, Ranker):
        if not isinstance(ranker, str) or ranker.lower() not in RANKERS:
            raise OptionError(f"There is no ranker {ranker!r}. Use one of: {', '.join(RANKERS)}.")
        ranker = RANKERS[ranker.lower()]()
    known = [field.name for field in fields(ranker)]
    if unknown := [key for key in parameters if key not in known]:
        raise OptionError(
            f"The {ranker.name} ranker has no parameter {unknown[0]}. "
            f"It takes: {', '.join(known) or 'none'}."
        )
    return replace(ranker, **parameters)
