"""The words of a language, which tell a word that an index lacks from a misspelling."""

import gzip
from bisect import bisect_left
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
    if analyzer not in _LANGUAGES:
        return False
    lines, start = _word_list(_LANGUAGES[analyzer]), f'"{word}":'.encode()
    return lines[bisect_left(lines, start)].startswith(start)


@cache
def _word_list(language: str) -> list[bytes]:
    """The sorted lines of a JSON object that has one for each word, and ends with "}". This takes
    less time than parsing it."""
    package = find_spec("spellchecker")
    assert package and package.origin
    path = Path(package.origin).with_name("resources") / f"{language}.json.gz"
    return sorted(gzip.decompress(path.read_bytes()).splitlines())
