"""Find what may have been meant by real words that make no sense together."""

from collections.abc import Iterator
from itertools import pairwise

from indexer.analysis import fold
from indexer.query import slips
from indexer.query.sentence import LONGEST, NAME_EVIDENCE, PHRASE_EVIDENCE, SELDOM, Sentence

CONSIDERED = 30  # of a word's look-alikes, the commonest
# A word is doubted if at most so small a share of the documents have it, within these bounds.
RARE_SHARE, FEWEST, MOST = 1 / 2000, 5, 20
SHORTEST_NAME, NAME_EDITS = 8, 2  # characters


def lookalikes(sentence: Sentence, settled: set[int]) -> dict[int, str]:
    """By place, words that fit where the typed ones do not: `jane austin`, `catcher in the rie`."""
    words = sentence.words
    if not 1 < len(words) <= LONGEST:
        return {}
    if found := _like_a_label(sentence):
        return found
    rare = min(max(FEWEST, RARE_SHARE * sentence.collection.num_docs), MOST)
    count = sentence.collection.surface_forms.count
    doubted = (
        at for at, t in enumerate(words) if t.is_content and min(t.doc_freq, count(t.form)) <= rare
    )
    return {at: word for at in doubted if at not in settled and (word := _fitting(sentence, at))}


def _like_a_label(sentence: Sentence) -> dict[int, str]:
    """People misspell names most, and into other names."""
    collection, typed = sentence.collection, [fold(each.word.text) for each in sentence.words]
    text = " ".join(typed)
    if len(text) < SHORTEST_NAME or not (labels := collection.labels_near(text, NAME_EDITS)):
        return {}
    if text in labels or collection.are_names([text])[0]:
        return {}
    own, *counts = collection.phrase_counts([text, *labels])
    count, label = max(zip(counts, labels, strict=True), default=(0, ""))
    if count <= 2 * own:
        return {}
    return {at: word for at, word in enumerate(label.split()) if word != typed[at]}


def _fitting(sentence: Sentence, at: int) -> str | None:
    form, surface_forms = sentence.words[at].form, sentence.collection.surface_forms
    if not (
        sentence.words[at].word.text.isalpha() and slips.could_be_misspelt(form)
    ) or sentence.making_names(at, [form]):
        return None
    [own] = sentence.phrase_counts(at, [form]) if surface_forms.count(form) else [0]
    if own > SELDOM:
        return None
    near = sorted(
        surface_forms.neighbours(form, 1), key=lambda word: (-surface_forms.count(word), word)
    )
    near = near[:CONSIDERED] + [
        f"{form[:cut]} {form[cut:]}"
        for cut in range(2, len(form) - 1)
        if surface_forms.count(form[:cut]) and surface_forms.count(form[cut:])
    ]
    # One document with the two side by side may be chance, unless they make up a name.
    fits = zip(sentence.evidence(at, near, PHRASE_EVIDENCE), near, strict=True) if near else ()
    fit, word = max(fits, default=(0.0, ""))
    return word if fit >= NAME_EVIDENCE or (fit > PHRASE_EVIDENCE + 1 and not own) else None


def joined(sentence: Sentence) -> Iterator[tuple[int, str]]:
    """Each place where two words are more often written as one: `mocking bird`."""
    collection, words = sentence.collection, sentence.words
    for at, (first, second) in enumerate(pairwise(words if len(words) <= LONGEST else ())):
        word = first.form + second.form
        if (
            first.is_content
            and second.is_content
            and word.isalpha()
            and collection.surface_forms.count(word)
        ):
            [doc_freq] = collection.doc_freqs([collection.analyzer.term_of(word)])
            if doc_freq > collection.phrase_counts([f"{first.form} {second.form}"])[0]:
                yield at, word
