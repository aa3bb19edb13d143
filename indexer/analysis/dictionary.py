"""The words of a language, which tell a word that an index lacks from a misspelling."""

import gzip
from functools import cache
from importlib.util import find_spec
from pathlib import Path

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


def is_word(analyzer: str, word: str) -> bool:
    """The word is in lower case, with its accents. No word is known of a language with no list."""
    return analyzer in _LANGUAGES and f'\n"{word}":'.encode() in _word_list(_LANGUAGES[analyzer])


@cache
def _word_list(language: str) -> bytes:
    """A JSON object with a line for each word. Few words are ever asked for, and searching the
    text for them takes less time than parsing it once."""
    package = find_spec("spellchecker")
    assert package and package.origin
    path = Path(package.origin).with_name("resources") / f"{language}.json.gz"
    return gzip.decompress(path.read_bytes())
