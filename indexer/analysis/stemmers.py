"""The stemmers, by analyzer name."""

import re
from collections.abc import Callable

import Stemmer

from indexer.analysis.folding import fold
from indexer.errors import IndexerError, OptionError

Stem = Callable[[str], str]

LANGUAGES: list[str] = [name for name in Stemmer.algorithms() if name != "porter"]

# A noun with the article takes no possessive, so a heh at its end is a folded teh marbuta.
_DEFINITE_WITH_HEH = re.compile("^([وف]?(?:[بك]?ال|لل).{2,})ه$")


def stemmer(name: str) -> Stem:
    if name == "plain":
        return str
    if name == "porter":
        return _porter()
    if name == "lemma":
        return _lemmatizer()
    if name == "arabic":
        return _arabic()
    if name in LANGUAGES:
        return _snowball(name)
    raise OptionError(
        f"There is no analyzer called {name!r}. "
        f"Use plain, porter, lemma or one of: {', '.join(LANGUAGES)}."
    )


def _snowball(language: str) -> Stem:
    # PyStemmer's cache costs more than it saves. It holds the GIL, so threads may share a stemmer.
    stem: Stem = Stemmer.Stemmer(language, 0).stemWord
    # A stem may have accents though its word had none: Serbian's turns Cyrillic into Latin.
    return stem if language == "english" else lambda word: fold(stem(word))


def _arabic() -> Stem:
    stem = _snowball("arabic")
    return lambda word: stem(_DEFINITE_WITH_HEH.sub("\\1\u0629", word))


def _porter() -> Stem:
    from nltk.stem import PorterStemmer

    stem: Stem = PorterStemmer().stem
    return stem


def _lemmatizer() -> Stem:
    from nltk.stem import WordNetLemmatizer

    require_wordnet()
    lemma = WordNetLemmatizer().lemmatize
    # Words are read out of context, so each is tried as a verb and then as a noun.
    return lambda word: lemma(lemma(word, "v"), "n")


def require_wordnet() -> None:
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        raise IndexerError(
            "WordNet's data is not installed. Get it with: python -m nltk.downloader wordnet"
        ) from None
