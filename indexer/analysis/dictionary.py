"""The words of a language, which tell a word that an index lacks from a misspelling."""

from collections.abc import Container
from functools import cache

from indexer.analysis.stopwords import ENGLISH_ANALYZERS

# By analyzer: the languages that pyspellchecker has a word list for.
_LANGUAGES = dict.fromkeys(ENGLISH_ANALYZERS, "en") | {
    "arabic": "ar",
    "basque": "eu",
    "dutch": "nl",
    "dutch_porter": "nl",
    "french": "fr",
    "german": "de",
    "italian": "it",
    "persian": "fa",
    "portuguese": "pt",
    "russian": "ru",
    "spanish": "es",
}


@cache
def dictionary(analyzer: str) -> Container[str]:
    """In lower case, with their accents; none for a language without a list."""
    if analyzer not in _LANGUAGES:
        return ()
    from spellchecker import SpellChecker

    return SpellChecker(_LANGUAGES[analyzer]).word_frequency.dictionary
