"""Put a query's tree into the index's own terms: what a document must hold, and what scores."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from indexer.analysis import STOP_MARK, Token, fold, is_stop
from indexer.analysis.tokenizer import is_plain, is_unspaced, whole_form
from indexer.errors import QueryError
from indexer.index.columns import Columns, label_key
from indexer.index.flat import FlatArray
from indexer.index.snapshot import Snapshot
from indexer.index.surface_forms import SnapshotForms
from indexer.kernels.program import (
    ALL,
    ANY,
    MAYBE,
    NODE,
    NOT,
    NOWHERE,
    OP,
    PHRASE,
    PREFIX,
    ROWS,
    SIZE,
    TERM,
    UNION,
    VALUES,
)
from indexer.query import tree
from indexer.query.tree import Query
from indexer.scoring.ranker import QueryTerm

LONGEST_PHRASE = 500

ALONE = -1  # as a parent: the node is not to be merged into a group of its own kind


class Bindable(Protocol):
    snapshot: Snapshot
    columns: Columns
    cells: FlatArray[str, np.int32]
    surface_forms: SnapshotForms

    def count(self, query: Query) -> int: ...


class Binder:
    """Writes the nodes that kernels/program.py describes, with a text for each.

    Each method adds one subtree, or some children for a `parent` of the same kind. It returns False
    if it adds nothing, because its part of the query has nothing to look for.
    """

    _place = 0  # of the next word
    _scoring = True
    _keep_stop_words = _met_stop_words = False

    def __init__(self, context: Bindable, once: bool) -> None:
        """With `once`, a word or phrase that is typed again in the same way scores only once."""
        self.nodes: list[int] = []
        self.texts: list[str] = []
        self.terms: list[QueryTerm] = []
        self.phrases: list[QueryTerm] = []
        self._context, snapshot = context, context.snapshot
        self._term_of, self._field_numbers = snapshot.analyzer.term_of, snapshot.field_numbers
        self._seen: set[Query] | None = set() if once else None

    def bind(self, query: Query, parent: int = ALONE) -> None:
        """Stop words are ignored, unless the query has no other words."""
        start = len(self.texts)
        found = self._bind((query,), parent, False)
        if self._met_stop_words:
            if not self.terms if self._scoring else not found:
                del self.nodes[start * NODE :], self.texts[start:]
                self.phrases = [phrase for phrase in self.phrases if phrase.node < start]
                self._seen = None if self._seen is None else set()
                self._keep_stop_words, self._place = True, 0
                found = self._bind((query,), parent, False)
            self._keep_stop_words = self._met_stop_words = False
        if not found:
            self._add(ANY)

    def bind_phrases(self, phrases: Sequence[str]) -> list[int | None]:
        """Nodes to look up and not to run. Returns that of each phrase that has any words."""
        each = map(self._context.snapshot.analyzer.part_terms, phrases)
        return [self._in_a_row(terms, 0, None) if terms else None for terms in each]

    def _add(self, op: int, text: str = "", field: int = 0, low: int = 0, high: int = 0) -> int:
        self.nodes += (op, 1, field, low, high)
        self.texts.append(text)
        return len(self.texts) - 1

    def _open(self, op: int, parent: int = ALONE) -> int:
        return len(self.texts) if op == parent else self._add(op)

    def _close(self, op: int, start: int, parent: int = ALONE) -> bool:
        size = len(self.texts) - start
        if op == parent:
            return size > 0
        self.nodes[start * NODE + SIZE] = size
        if size == 1:
            del self.nodes[-NODE:], self.texts[-1]
        return size > 1

    def _bind(self, parts: Sequence[Query], parent: int, loose: bool) -> bool:
        """`loose` is for bare words, where any part of a compound will do."""
        found, seen = False, self._seen if self._scoring else None
        for at, part in enumerate(parts):
            if seen is not None and type(part) in _TEXT:
                if part in seen:  # If it was in this very group, it does not change what matches.
                    found |= part not in parts[:at] and self._unscored(part, parent, loose)
                    continue
                seen.add(part)
            if type(part) is not tree.Word:
                found |= self._node(part, parent, loose)
                continue
            text, field, boost = part
            if field and (label := self._labelled(field, text)):
                found = self._values(field, label)
            elif is_plain(text):
                form = text.lower()
                found |= self._single(self._term_of(form), form, field, boost)
            else:
                found |= self._word(part, parent, loose)
        return found

    def _node(self, query: Query, parent: int, loose: bool) -> bool:
        if isinstance(query, tree.Or):
            return self._any(query, parent, loose)
        if isinstance(query, tree.And):
            return self._all(query.parts, parent)
        if isinstance(query, tree.Phrase):
            return self._phrase(query, parent)
        if isinstance(query, tree.Not):
            start = self._open(NOT)
            self._unscored(query.part, ALONE, False)
            return self._close(NOT, start)
        if isinstance(query, tree.Range):
            values = self._context.columns.values(query.field)
            return self._values(query.field, values.between(query.low, query.high, query[3:5]))
        return self._other(query, parent)

    def _other(self, query: Query, parent: int) -> bool:
        match query:
            case tree.Term(text, field, boost):
                self._term(text.replace("\n", " "), text, field, boost, self._place)
                self._place += 1
            case tree.Prefix():
                return self._prefix(query, parent)
            case tree.Label(field, text):
                self._values(field, self._labelled(field, text))
            case tree.Optional(part):
                return self._bind((part,), parent, False)
            case tree.Filtered(part, condition):
                start, scoring = self._open(ALL, parent), self._scoring
                self.bind(part, ALL)
                self._scoring = False
                self.bind(condition, ALL)
                self._scoring = scoring
                self._close(ALL, start, parent)
            case tree.Documents(doc_nums):
                start = self._open(ANY, parent)
                for doc_num in doc_nums:
                    self._add(ROWS, "", 0, doc_num, doc_num + 1)
                return self._close(ANY, start, parent)
            case tree.Everything():
                self._add(ALL)
            case _:
                raise QueryError(f"A query is a string or a tree, not {type(query).__name__}.")
        return True

    def _unscored(self, query: Query, parent: int, loose: bool) -> bool:
        before = self._scoring, self._place
        self._scoring = False
        found = self._bind((query,), parent, loose)
        self._scoring, self._place = before
        return found

    def _any(self, query: tree.Or, parent: int, loose: bool) -> bool:
        start = self._open(ANY, parent)
        if isinstance(query, tree.Either):
            first, first_term = self._place, len(self.terms)
            self._bind((query.parts[0],), ANY, loose)
            end = self._place
            met = {term.text for term in self.terms[first_term:]}
            for part in query.parts[1:]:
                if isinstance(part, tree.Word) and is_plain(part.text):
                    if (term := self._term_of(part.text.lower())) in met:
                        continue  # Another form of the same word does not score again.
                    met.add(term)
                self._place, first_term = first, len(self.terms)
                self._bind((part,), ANY, False)
                if self._place - first != end - first:  # Then it stands for them all together.
                    for each in self.terms[first_term:]:
                        each.place, each.width = first, end - first
            self._place = end
        else:
            self._bind(query.parts, ANY, type(query) is tree.Bare)
        return self._close(ANY, start, parent)

    def _all(self, parts: Sequence[Query], parent: int) -> bool:
        start = self._open(ALL, parent)
        if tree.Optional in map(type, parts):
            self._with_optional(parts)
        else:
            self._bind(parts, ALL, False)
        return self._close(ALL, start, parent)

    def _with_optional(self, parts: Sequence[Query]) -> None:
        optional, required = [], False
        for part in parts:
            if isinstance(part, tree.Optional):
                group = self._open(MAYBE)
                self._bind((part.part,), ALONE, False)
                optional += [group] if self._close(MAYBE, group) else []
            elif self._bind((part,), ALL, False) and not isinstance(part, tree.Not):
                required = True
        # If every required word was a stop word, as in `+the cat`, match on the optional ones.
        for group in () if required else optional:
            self.nodes[group * NODE + OP] = ALL

    def _values(self, field: str, numbers: range) -> bool:
        if numbers:
            self._add(VALUES, "", self._context.cells[field], numbers.start, numbers.stop)
        else:
            self._add(ANY)
        return True

    def _labelled(self, field: str, text: str) -> range:
        """`category:fiction` is that label if it exists, and otherwise a word within labels."""
        if self._context.columns.kinds.get(field) != "label":
            return range(0)
        key = label_key(text)
        return self._context.columns.values(field).between(key, key)

    def _term(self, text: str, form: str, field: str | None, boost: float, place: int) -> QueryTerm:
        term = QueryTerm(text, field, len(self.texts), boost, form, place)
        self.nodes += (TERM, 1, self._field_numbers.get(field, NOWHERE), 0, 0)
        self.texts.append(text)
        if self._scoring:
            self.terms.append(term)
        return term

    def _word(self, word: tree.Word, parent: int, loose: bool) -> bool:
        _, field, boost = word
        op, first = ANY if loose else ALL, self._place
        start = self._open(op, parent)
        for parts, wholes in self._context.snapshot.analyzer.words(word.text):
            if not wholes:
                self._single(parts[0].term, parts[0].folded, field, boost)
                continue
            if is_unspaced(parts[0].text):
                self._run(parts, wholes, word, first, op)
            else:
                self._compound(parts, wholes, word, first, op)
            self._place += len(parts)
        return self._close(op, start, parent)

    def _single(self, term: str, form: str, field: str | None, boost: float) -> bool:
        self._place = (place := self._place) + 1
        if term[0] == STOP_MARK and not self._keep_stop_words:
            self._met_stop_words = True
            return False
        self._term(term, form, field, boost, place)
        return True

    def _tokens(self, tokens: list[Token], leaf: tree.Text, first: int) -> list[QueryTerm]:
        """`first` is the place of the leaf's first word."""
        terms = [self._term(t.term, t.folded, leaf.field, leaf.boost, first) for t in tokens]
        for term, token in zip(terms, tokens, strict=True):
            term.place, term.width = first + token.position, token.width
        return terms

    def _beside(self, tokens: list[Token], leaf: tree.Text, first: int) -> list[QueryTerm]:
        """Terms that score, but are neither needed nor enough for a match."""
        start = self._open(MAYBE)
        terms = self._tokens(tokens if self._scoring else [], leaf, first)
        self._close(MAYBE, start)
        return terms

    def _run(
        self, parts: list[Token], pairs: list[Token], word: tree.Word, first: int, parent: int
    ) -> None:
        """Characters without spaces. A run that the index has is taken for a word, and any other
        among bare words for a question."""
        run = tree.Phrase("".join(part.text for part in parts), 0, word.field)
        op = ANY if len(pairs) == 1 or (parent == ANY and not self._context.count(run)) else ALL
        start = self._open(op, parent)
        if op == ANY:
            self._tokens(pairs, word, first)
        else:
            self._in_a_row([part.term for part in parts], 0, word.field)
            self._beside(pairs, word, first)
        self._close(op, start, parent)

    def _compound(
        self, parts: list[Token], wholes: list[Token], word: tree.Word, first: int, parent: int
    ) -> None:
        """Among bare words any part will do; elsewhere it must be there whole, or part by part."""
        pieces = [part for part in parts if not part.stop]
        start = self._open(ANY, parent)
        [whole] = self._tokens(wholes[:1], word, first)
        if parent == ANY and pieces:
            others = self._tokens(wholes[1:] + pieces, word, first)
        else:
            if pieces or len(parts) > 1:  # Swedish "år" is not the stop word "är".
                self._in_a_row([token.term for token in _most_exact(parts, wholes)], 0, word.field)
            others = self._beside(wholes[1:] + pieces, word, first)
        self._close(ANY, start, parent)
        for term in (whole, *others[: len(wholes) - 1]):
            term.is_name = not term.form.isalpha()
        for term in others[len(wholes) - 1 :]:
            term.whole = whole

    def _in_a_row(self, terms: list[str], slop: int, field: str | None) -> int:
        """Returns the phrase's node, which its words' nodes follow."""
        if len(terms) > LONGEST_PHRASE:
            raise QueryError(f"A phrase is past the limit of {LONGEST_PHRASE} words. Shorten it.")
        number, start = self._field_numbers.get(field, NOWHERE), len(self.texts)
        self.nodes += (PHRASE, 1 + len(terms), number, slop, 0)
        self.nodes += (TERM, 1, number, 0, 0) * len(terms)
        self.texts += ("", *terms)
        return start

    def _phrase(self, phrase: tree.Phrase, parent: int) -> bool:
        text, slop, field, boost = phrase
        if field and not slop and (label := self._labelled(field, text)):
            return self._values(field, label)
        others: list[Token] = []
        if is_plain(text.replace(" ", "")):
            forms = text.lower().split()
            terms = list(map(self._term_of, forms))
        else:
            words = self._context.snapshot.analyzer.words(text)
            parts, wholes = ([token for word in words for token in word[at]] for at in (0, 1))
            exact = _most_exact(parts, wholes)
            forms, terms = [token.folded for token in exact], [token.term for token in exact]
            chosen = set(map(id, exact))
            others = [token for token in parts + wholes if id(token) not in chosen]
            others = [token for token in others if self._keep_stop_words or not token.stop]
        if not terms:
            return False
        first, start = self._place, self._open(ALL, parent) if others else 0
        self._place += len(terms)
        node, scored = self._in_a_row(terms, slop, field), []
        for at, term in enumerate(terms):
            if is_stop(term) and not self._keep_stop_words:
                self._met_stop_words = True
            else:
                word = QueryTerm(term, field, node + 1 + at, boost, forms[at], first + at)
                word.quoted = True
                scored.append(word)
        if self._scoring:
            whole = QueryTerm(text, field, node, boost, text, first)
            whole.words, whole.width = scored, len(terms)
            self.phrases.append(whole)
            self.terms += scored
        if others:
            for other in self._beside(others, phrase, first):
                other.quoted = len(terms) > 1
            self._close(ALL, start, parent)
        return True

    def _prefix(self, prefix: tree.Prefix, parent: int) -> bool:
        """It stands for the terms that start with it, and for the stems of the words that do."""
        text, field, boost = prefix
        words = self._context.snapshot.analyzer.words(text)
        if not words or is_unspaced(words[-1][0][0].text):
            return self._word(tree.Word(*prefix), parent, False)
        parts, wholes = words[-1]
        before = text[: (wholes or parts)[0].start]
        start = whole_form(text[len(before) :]) if wholes else fold(parts[0].text).replace("'", "")
        group = self._open(ALL, parent) if len(words) > 1 else None
        if group is not None:
            self._word(tree.Word(before, field, boost), ALL, False)
        stems = set(map(self._term_of, self._context.surface_forms.stemmed_past(start)))
        number, node = self._field_numbers.get(field, NOWHERE), len(self.texts)
        self._add(UNION, "", number)
        self._add(PREFIX, start, number)
        for stem in sorted(s for s in stems if not s.startswith(start) and not is_stop(s)):
            self._add(TERM, stem, number)
        self._close(UNION, node)
        if self._scoring:
            term = QueryTerm(f"{start}*", field, node, boost, start, self._place)
            term.is_prefix = True
            self.terms.append(term)
        self._place += 1
        return group is None or self._close(ALL, group, parent)


_TEXT = {tree.Word, tree.Phrase, tree.Prefix}


def _most_exact(parts: list[Token], wholes: list[Token]) -> list[Token]:
    """A whole form as wide as its one part is the more exact of the two: c++, __init__.
    One that only adds accents is not, since a document may leave them off."""
    exact = {w.position: w for w in wholes if w.width == 1 and fold(w.folded) == w.folded}
    return [exact.get(part.position, part) for part in parts]
