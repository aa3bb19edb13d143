"""Bind a parsed query to an index: what a document must hold, and which terms score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from indexer.analysis import Token, fold, is_stop
from indexer.analysis.tokenizer import is_unspaced, whole_form
from indexer.errors import QueryError
from indexer.index.columns import label_key
from indexer.memo import Memo
from indexer.query import tree
from indexer.scoring.ranker import Term
from indexer.search.conditions import (
    NOTHING,
    All,
    Condition,
    Labelled,
    Near,
    Without,
    all_of,
    any_of,
)
from indexer.search.matching import Matcher
from indexer.search.synonyms import Synonyms

LONGEST_PHRASE = 500


@dataclass(slots=True)
class Plan:
    condition: Condition = NOTHING
    # The same without the bare words, for documents that match by meaning. None: no more.
    constraint: Condition | None = None
    terms: list[Term] = field(default_factory=list)  # that score
    sequence: list[str] = field(default_factory=list)  # the parts in order, stop words included
    words: list[str] = field(default_factory=list)  # as typed, without the syntax
    leaves: set[tree.Node] = field(default_factory=set)  # those bound so far
    phrases: list[Near] = field(default_factory=list)


def make_plan(
    node: tree.Node, matcher: Matcher, synonyms: Synonyms | None = None, once: bool = False
) -> Plan:
    """Stop words are ignored, unless the query has no other words. With `once`, a word or phrase
    that is typed again in the same way does not score again."""
    synonyms = synonyms or Synonyms(matcher.snapshot)
    binder = _Binder(matcher, synonyms, once, keep_stop_words=False)
    plan = binder.plan(node)
    if binder.met_stop_words and not plan.terms:
        return _Binder(matcher, synonyms, once, keep_stop_words=True).plan(node)
    return plan


class _Binder:
    """`bind` gives None for a node with nothing in it to look for."""

    def __init__(
        self, matcher: Matcher, synonyms: Synonyms, once: bool, keep_stop_words: bool
    ) -> None:
        self._matcher, self._synonyms, self._once = matcher, synonyms, once
        self._analyzer = matcher.snapshot.analyzer
        self._keep_stop_words = keep_stop_words
        self._variants = Memo(self._other_stems)
        self.met_stop_words = False
        self._plan = Plan()

    def plan(self, node: tree.Node) -> Plan:
        parts = node.parts if isinstance(node, tree.And) else (node,)
        bound = self._conjuncts(parts)
        if bound:
            self._plan.condition = all_of(condition for _, condition in bound)
            firm = (condition for part, condition in bound if not isinstance(part, tree.Bare))
            self._plan.constraint = all_of(firm)
        return self._plan

    def _conjuncts(self, parts: Sequence[tree.Node]) -> list[tuple[tree.Node, Condition]]:
        bound = [(part, c) for part in parts if (c := self._bind(part)) is not None]
        # In `+the cat`, what was required has gone, so what was optional is all there is.
        if any(not isinstance(part, tree.Optional | tree.Not) for part, _ in bound):
            return [(part, c) for part, c in bound if not isinstance(part, tree.Optional)]
        return bound

    def _bind(self, node: tree.Node, loose: bool = False) -> Condition | None:
        if self._once and isinstance(node, tree.Word | tree.Phrase | tree.Prefix):
            if node in self._plan.leaves:
                return self._bind_unscored(node, loose)
            self._plan.leaves.add(node)
        match node:
            case tree.Word(text, name) | tree.Phrase(text, 0, name) if name and (
                labelled := self._label(name, text)
            ):
                return labelled
            case tree.Word(text, name):
                return self._word(text, name, loose)
            case tree.Phrase(text, slop, name):
                return self._phrase(text, slop, name)
            case tree.Prefix(text, name):
                return self._prefix(text, name)
            case tree.And(parts):
                bound = self._conjuncts(parts)
                return all_of(condition for _, condition in bound) if bound else None
            case tree.Or(parts):
                first, loose = len(self._plan.sequence), isinstance(node, tree.Bare)
                either = [c for part in parts if (c := self._bind(part, loose)) is not None]
                if loose:
                    either += self._synonyms_of_runs(self._plan.sequence[first:])
                return any_of(either) if either else None
            case tree.Not(part):
                unwanted = self._bind_unscored(part)
                return None if unwanted is None else Without(unwanted)
            case tree.Optional(part):
                return self._bind(part)
        assert isinstance(node, tree.Range)
        return node

    def _bind_unscored(self, node: tree.Node, loose: bool = False) -> Condition | None:
        scoring, self._plan = self._plan, Plan()
        condition, self._plan = self._bind(node, loose), scoring
        return condition

    def _label(self, name: str, text: str) -> Labelled | None:
        """`category:fiction` is that label if it exists, and otherwise a word within labels."""
        labelled = Labelled(name, label_key(text))
        is_label = self._matcher.columns.kinds.get(name) == "label"
        return labelled if is_label and self._matcher.label_code(labelled) is not None else None

    def _word(self, text: str, name: str | None, loose: bool) -> Condition | None:
        """Among bare words any part of a compound will do; elsewhere it must be there entire."""
        found: list[Condition] = []
        self._plan.words += [text] if text else []
        for parts, wholes in self._analyzer.words_in[text]:
            self._plan.sequence += [part.term for part in parts]
            if not wholes:
                found += self._plain_word(parts[0], name)
                continue
            entire: Condition = self._near(parts, wholes, 0, name)
            if is_unspaced(parts[0].text):
                pairs = self._score(wholes, name)
                # A run that the index has is taken for a word; any other, for a question.
                if len(pairs) == 1 or (loose and not self._matcher.mask(entire).any()):
                    entire = any_of(pairs)
                found.append(entire)
                continue
            whole, *names = self._score(wholes, name, named=True)
            fallback = self._matcher.snapshot.doc_freq(whole, None) > 0
            pieces = self._score([part for part in parts if not part.stop], name, fallback)
            either = any_of([whole, *names, *pieces] if loose and pieces else [whole, entire])
            found.append(any_of([either, *self._synonyms_of([p.term for p in parts], name)]))
        return (any_of if loose else all_of)(found) if found else None

    def _plain_word(self, token: Token, name: str | None) -> Iterator[Condition]:
        if token.stop and not self._keep_stop_words:
            self.met_stop_words = True
        else:
            synonyms = self._synonyms_of([token.term], name, token.folded)
            yield any_of([*self._score([token], name), *synonyms])

    def _phrase(self, text: str, slop: int, name: str | None) -> Condition | None:
        words = self._analyzer.words_in[text]
        parts = [token for tokens, _ in words for token in tokens]
        wholes = [token for _, tokens in words for token in tokens]
        if not parts:
            return None
        if len(parts) > LONGEST_PHRASE:
            raise QueryError(f"A phrase is past the limit of {LONGEST_PHRASE} words. Shorten it.")
        self._plan.words.append(text)
        self._plan.sequence += [part.term for part in parts]
        self.met_stop_words |= any(part.stop for part in parts)
        near = self._near(parts, wholes, slop, name)
        scored = [t for t in parts + wholes if self._keep_stop_words or not t.stop]
        if not isinstance(near, Near):
            self._score(scored, name)
            return near
        self._plan.phrases.append(near)
        if scored:
            self._plan.terms += [Term(t.term, name, form=t.folded, quoted=True) for t in scored]
            self._plan.terms.append(near.as_term())
        return near

    @staticmethod
    def _near(parts: list[Token], wholes: list[Token], slop: int, name: str | None) -> Condition:
        # A whole form as wide as its one part is the more exact of the two: c++, __init__.
        # Accents may be left off, so they count only where the part is a stop word: år, är.
        stops = {part.position for part in parts if part.stop}
        exact = {
            whole.position: whole.term
            for whole in wholes
            if whole.width == 1 and (whole.position in stops or fold(whole.folded) == whole.folded)
        }
        terms = tuple(exact.get(part.position, part.term) for part in parts)
        return Near(terms, slop, name) if len(terms) > 1 else Term(terms[0], name)

    def _prefix(self, text: str, name: str | None) -> Condition | None:
        words = self._analyzer.words_in[text]
        if not words or is_unspaced(words[-1][0][0].text):
            return self._word(text, name, loose=False)
        parts, wholes = words[-1]
        before = self._word(text[: (wholes or parts)[0].start], name, loose=False)
        if wholes:
            start = whole_form(text[wholes[0].start :])
        else:
            start = fold(parts[0].text).replace("'", "")
        term = Term(f"{start}*", name, self._variants[start], form=start)
        self._plan.terms.append(term)
        return term if before is None else All((before, term))

    def _other_stems(self, prefix: str) -> tuple[str, ...]:
        stems = self._analyzer.terms_of(self._matcher.vocabulary.words_under(prefix))
        return tuple(sorted({s for s in stems if not s.startswith(prefix) and not is_stop(s)}))

    def _score(
        self, tokens: list[Token], name: str | None, fallback: bool = False, named: bool = False
    ) -> list[Term]:
        terms = [
            Term(
                token.term,
                name,
                form=token.folded,
                num_parts=token.width if named and not token.folded.isalpha() else 0,
                fallback=fallback,
            )
            for token in tokens
        ]
        self._plan.terms += terms
        return terms

    def _synonyms_of(
        self, terms: Sequence[str], name: str | None, typed: str = ""
    ) -> list[Condition]:
        alternatives: list[Condition] = []
        for synonym, boost in self._synonyms.of(tuple(terms), typed):
            scored = [Term(term, name, boost=boost) for term in synonym if not is_stop(term)]
            self._plan.terms += scored
            alternatives.append(Near(synonym, 0, name) if len(synonym) > 1 else scored[0])
        return alternatives

    def _synonyms_of_runs(self, terms: list[str]) -> list[Condition]:
        return [
            alternative
            for size in range(2, self._synonyms.longest + 1)
            for at in range(len(terms) - size + 1)
            for alternative in self._synonyms_of(terms[at : at + size], None)
        ]
