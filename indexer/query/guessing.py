"""Allow for how people type: with slips, with other spacing, and without finishing."""

from collections.abc import Callable
from typing import NamedTuple

from indexer.query.collection import Lookups
from indexer.query.completion import Completion, completions
from indexer.query.lookalikes import joined, lookalikes
from indexer.query.sentence import Sentence
from indexer.query.spelling import Speller, respell
from indexer.query.tree import Bare, Either, Phrase, Query, Word, rewrite

LOOKALIKE_BOOST = 0.9


class Guess(NamedTuple):
    typed: Query  # with its misspellings put right
    query: Query  # and with what else may have been meant
    remarks: dict[
        str, str | None
    ]  # `corrected`, `completed` and `suggestion`, as results have them


def guess(
    text: str,
    query: Query,
    collection: Lookups,
    parse: Callable[[str], Query],
    is_word: Callable[[str], bool],
    syntax: bool,
) -> Guess:
    """`query` is what `parse` makes of `text`. A word that `is_word` vouches for is left alone.

    A word that nothing vouches for is replaced. Any other stays, with its alternatives beside it.
    """
    sentence = Sentence(query, collection)
    if not sentence.words:
        return Guess(query, query, {})
    last, speller = len(sentence.words) - 1, Speller(sentence, is_word)
    typed, corrected = [each.word.text for each in sentence.words], None
    ending = sentence.words[last]
    unfinished = text.endswith(typed[last]) and text[-1].isalnum() and not is_word(ending.form)

    corrections = speller.correct_all(last if unfinished else None)
    endings: list[Completion] = completions(sentence) if unfinished else []
    is_named = bool(endings) and endings[0].makes_a_name
    if unfinished and (mend := speller.correction(last)):
        if (
            not endings
            or (mend.score >= endings[0].score and not is_named)
            or [mend.text] == [e.word for e in endings]
        ):
            corrections[last], endings = mend.text, []
        sentence.replace(last, corrections.get(last, typed[last]))
    settled = (
        {*corrections, last} if endings and (is_named or not ending.doc_freq) else {*corrections}
    )
    offered = {typed[at]: word for at, word in lookalikes(sentence, settled).items()}
    replaced = {typed[at]: word for at, word in corrections.items()}
    for each in sentence.words:
        if each.word.text in offered and speller.is_no_word(each):
            replaced[each.word.text] = offered.pop(each.word.text)
    if replaced and (corrected := respell(text, replaced, collection, syntax)):
        query = parse(corrected)
        sentence = Sentence(query, collection)

    remarks = {"corrected": corrected}
    words = [each.word for each in sentence.words]
    others: dict[Word, list[Query]] = {}
    if endings and typed[last] not in replaced:
        others[words[-1]] = [words[-1]._replace(text=e.word, boost=e.boost) for e in endings]
        if not ending.doc_freq:
            remarks["completed"] = (corrected or text).removesuffix(typed[last]) + endings[0].word
    for word in words:
        if other := offered.get(word.text):
            both = word.field, LOOKALIKE_BOOST
            alternative = Phrase(other, 0, *both) if " " in other else Word(other, *both)
            others[word] = [alternative, *others.get(word, ())]
    pairs = {(words[at], words[at + 1]): Word(word) for at, word in joined(sentence)}
    if offered:
        remarks["suggestion"] = respell(corrected or text, offered, collection, syntax)
    return Guess(query, _with_alternatives(query, others, pairs), remarks)


def _with_alternatives(
    query: Query, others: dict[Word, list[Query]], pairs: dict[tuple[Word, Word], Word]
) -> Query:
    def typed(node: Query) -> Query:
        return node.parts[0] if isinstance(node, Either) else node

    def widen(node: Query) -> Query:
        if isinstance(node, Word) and node in others:
            return Either((node, *others[node]))
        if not isinstance(node, Bare):
            return node
        parts: list[Query] = []
        for part in node.parts:
            if parts and (word := pairs.get((typed(parts[-1]), typed(part)))):  # type: ignore[arg-type]
                part = Either((Bare((parts.pop(), part)), word))
            parts.append(part)
        return Bare(tuple(parts))

    return rewrite(query, widen) if others or pairs else query
