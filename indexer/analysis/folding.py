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

# Normalising takes time quadratic in a run of marks. Unicode's stream-safe limit is 30 (UAX 15).
_MOST_MARKS = 30
_PILED_MARKS = regex.compile(rf"([\p{{M}}ﾞﾟ]{{{_MOST_MARKS}}})[\p{{M}}ﾞﾟ]+")

# Arabic, Persian, Devanagari, Bengali, Thai, Lao, Tibetan, Burmese and Khmer
_ZEROS = "\u0660\u06f0\u0966\u09e6\u0e50\u0ed0\u0f20\u1040\u17e0"

# No Unicode normal form folds these.
_LOOKALIKES = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th"}
    | dict(zip("øłđðħıŧ", "olddhit", strict=True))
    | dict.fromkeys("’‘ʼʻ", "'")
    | dict.fromkeys("‐‑", "-")
    | dict.fromkeys("\u0622\u0623\u0625", "\u0627")  # An alef's hamza or madda is often left off.
    | {chr(ord(zero) + digit): str(digit) for zero in _ZEROS for digit in range(10)}
)


def fold(text: str) -> str:
    """Case, compatibility forms, optional accents and invisible characters, folded away."""
    if text.isascii():
        return text.lower()
    if len(text) > _MOST_MARKS:
        text = _PILED_MARKS.sub(r"\1", text)
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", decomposed)).translate(_LOOKALIKES)
