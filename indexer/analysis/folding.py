"""Fold the spellings of a word that a searcher does not tell apart."""

import unicodedata

import regex

# Only scripts whose marks are optional lose them: elsewhere, が would become か.
_OPTIONAL_MARKS = regex.compile(
    r"(?<=[\p{Latin}\p{Greek}0-9])\p{Mn}+"
    r"|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u0652\u0670\u0640]"  # Hebrew, Arabic vowels
    r"|(?<=\p{Cyrillic})[\u0300\u0301]|(?<=е)\u0308"  # Russian stress marks, ё
    r"|\p{Default_Ignorable_Code_Point}"  # soft hyphens, joiners, variation selectors
)

# No Unicode normal form folds these.
_LOOKALIKES = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th"}
    | dict(zip("øłđðħıŧ", "olddhit", strict=True))
    | dict.fromkeys("’‘ʼʻ", "'")
    | dict.fromkeys("‐‑", "-")
)


def fold(text: str) -> str:
    """Case, compatibility forms, optional accents and invisible characters, folded away."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", decomposed)).translate(_LOOKALIKES)
