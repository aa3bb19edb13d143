"""Finish the last word of a query, which may have been cut short."""

import math
from typing import NamedTuple

from indexer.analysis import is_stop, word_lists
from indexer.query.sentence import PHRASE_EVIDENCE, SELDOM, Sentence

CONSIDERED = 20  # of the words that start so, the commonest
TRIED_AS_NAMES = 60
KEPT = 4

# In the units of ln(count), as for a misspelling.
COST, COST_PER_LETTER = 2.0, 0.3
FAR_BEHIND = 6.0  # the likeliest completion, so that this one is dropped
FADING = 8.0  # A completion this far behind the likeliest counts 1/e as much.

# A word that the index has is taken as finished, unless it seldom follows the one before it; or,
# on its own, is no word of the language and far rarer than what it starts.
FAR_MORE = 20  # times
FAR_LESS = 2  # A word is not the start of one that is more than so many times rarer.


class Completion(NamedTuple):
    score: float
    word: str
    boost: float
    makes_a_name: bool


def completions(sentence: Sentence) -> list[Completion]:
    """Of its last word, the likeliest first."""
    at, collection = len(sentence.words) - 1, sentence.collection
    typed, surface_forms, term_of = (
        sentence.words[at],
        collection.surface_forms,
        collection.analyzer.term_of,
    )
    form, in_context = typed.form, sentence.has_neighbours(at)
    if not typed.is_content or form.isdigit() or len(form) < (1 if in_context else 3):
        return []
    count = surface_forms.count(form) if typed.doc_freq else 0
    counts = surface_forms.starting_with(
        form, TRIED_AS_NAMES if len(sentence.words) > 1 else CONSIDERED
    )
    # A word of letters is finished by letters: "os" is not the start of "os.path".
    starting = [word for word in counts if word != form and word.isalpha() >= form.isalpha()]
    if not starting:
        return []
    names = sentence.making_names(at, [form, *starting])
    if form in names:
        return []
    least = 0.0  # evidence
    words = [word for word in starting[:CONSIDERED] if FAR_LESS * counts[word] >= count]
    words = list(dict.fromkeys(names + [w for w in words if not count or term_of(w) != typed.term]))
    if words and in_context and (count or word_lists.is_word(collection.analyzer.name, form)):
        [own] = sentence.phrase_counts(at, [form]) if count else [0]
        least = PHRASE_EVIDENCE + math.log(1 + 2 * own)
        words = names if own > SELDOM else words
    elif count and len(sentence.words) > 1:
        words = names
    elif count:
        words = [word for word in words if counts[word] > FAR_MORE * count]
        if words and word_lists.is_word(collection.analyzer.name, form):
            return []
    if not (words := [word for word in words if not is_stop(term_of(word))]):
        return []
    live = collection.doc_freqs(list(map(term_of, words)))
    words = [word for word, doc_freq in zip(words, live, strict=True) if doc_freq]
    ranked = sorted(
        (
            (
                math.log(counts[word]) - COST - COST_PER_LETTER * (len(word) - len(form)) + fit,
                word,
            )
            for word, fit in zip(words, sentence.evidence(at, words, least), strict=True)
            if fit >= least
        ),
        reverse=True,
    )[:KEPT]
    most = 0.8 if count else 1.0
    return [
        Completion(
            score, word, round(most * math.exp((score - ranked[0][0]) / FADING), 2), word in names
        )
        for score, word in ranked
        if score > ranked[0][0] - FAR_BEHIND
    ]
