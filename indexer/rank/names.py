"""Make a ranker from its name and parameters."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from inspect import get_annotations
from typing import Any, TypeVar

from indexer.errors import OptionError
from indexer.rank.auto import Auto
from indexer.rank.pipeline import Pipeline
from indexer.rank.rm3 import RM3
from indexer.rank.stage import Stage
from indexer.rank.vectors_only import Dense
from indexer.scoring.bm25 import BM25, BM25F
from indexer.scoring.boolean import Boolean
from indexer.scoring.dirichlet import QueryLikelihood
from indexer.scoring.dph import DPH
from indexer.scoring.pl2 import PL2
from indexer.scoring.ranker import Ranker
from indexer.scoring.tfidf import TfIdf, TfIdfFields, TfIdfLength

# Those that work on any index.
RANKERS: dict[str, type[Ranker]] = {
    each.name: each
    for each in (
        Auto,
        BM25,
        BM25F,
        TfIdf,
        TfIdfFields,
        TfIdfLength,
        QueryLikelihood,
        DPH,
        PL2,
        Boolean,
    )
}
_NAMED = RANKERS | {Dense.name: Dense}
_STAGES: dict[str, type[Stage]] = {RM3.name: RM3}

T = TypeVar("T", Ranker, Stage)


def make_ranker(ranker: str | Ranker | Mapping[str, Any], **parameters: Any) -> Ranker:
    """A ranker from its name or its `settings()`, with any parameters that are not None."""
    parameters = {key: value for key, value in parameters.items() if value is not None}
    if isinstance(ranker, Mapping):
        parameters = {**ranker, **parameters}
        ranker = parameters.pop("name", "")
    if not isinstance(ranker, Ranker):
        ranker = _named(ranker)
    changed = _with(ranker, parameters)
    if parameters:
        known = [key for key in ranker.settings() if key != "name"]
        raise OptionError(
            f"The {ranker.name} ranker has no parameter {next(iter(parameters))}. "
            f"It takes: {', '.join(known) or 'none'}."
        )
    return changed


def saved_settings(given: str | Ranker) -> dict[str, Any]:
    """What an index can keep of a ranker, and make it again from."""
    ranker = make_ranker(given)
    with suppress(OptionError):
        if make_ranker(ranker.settings()) == ranker:
            return ranker.settings()
    raise OptionError(
        f"An index stores no code, so it cannot keep {ranker.name} as its default. "
        "Pass it to each search as ranker=."
    )


def _named(name: object) -> Ranker:
    if isinstance(name, type) and issubclass(name, Ranker):
        raise OptionError(f"Give a ranker, not its class: {name.__name__}().")
    # In a URL, a plus sign arrives as a space.
    first, *stages = str(name).lower().replace("+", " ").split() or [""]
    if first not in _NAMED or not _STAGES.keys() >= set(stages) or len(stages) > len(_STAGES):
        raise OptionError(
            f"There is no ranker {name!r}. Use one of: {', '.join(_NAMED)}. For feedback, add +rm3."
        )
    ranker = _NAMED[first]()
    for stage in stages:
        ranker = Pipeline(ranker, _STAGES[stage]())
    return ranker


def _with(ranker: Ranker, parameters: dict[str, Any]) -> Ranker:
    """Takes those that it uses out of `parameters`, for the last stage first."""
    if isinstance(ranker, Pipeline):
        stage = _replaced(ranker.stage, parameters)
        return Pipeline(_with(ranker.ranker, parameters), stage)
    return _replaced(ranker, parameters)


def _replaced(part: T, parameters: dict[str, Any]) -> T:
    kind, known = type(part), {each.name for each in fields(part)}
    # Without the decorator, a subclass's parameters would be no part of its identity.
    plain = [each for each in kind.__mro__ if "__dataclass_fields__" not in vars(each)]
    lost = [name for each in plain for name in get_annotations(each) if name != "name"]
    lost += [name for name in known if any(name in vars(each) for each in plain)]
    lost += [name for name in vars(part) if name not in known and "__init__" in _own(plain)]
    if lost or kind.__hash__ is None:
        raise OptionError(
            f"Put @dataclass(frozen=True) on {kind.__name__}, and declare each of its parameters "
            f"with a type, as in `{(lost or ['alpha'])[0]}: float = 1.0`."
        )
    own = {name: parameters.pop(name) for name in known & parameters.keys()}
    return replace(part, **own) if own else part


def _own(classes: list[type]) -> set[str]:
    return {name for each in classes if each is not object for name in vars(each)}
