"""Fold the spellings of a word that a searcher does not tell apart."""

import unicodedata

import regex

# Only scripts whose marks are optional lose them: elsewhere, が would become か.
_MARKS_OF_NO_STEMMER = (
    r"(?<=[\p{Greek}0-9])\p{Mn}+"
    r"|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u0652\u0670\u0640]"  # Hebrew, Arabic vowels
    r"|(?<=\p{Cyrillic})[\u0300\u0301]|(?<=е)\u0308"  # Russian stress marks, ё
)
_INVISIBLE = r"\p{Default_Ignorable_Code_Point}"  # soft hyphens, joiners, variation selectors
_INVISIBLES = regex.compile(_INVISIBLE)
_OPTIONAL_MARKS = regex.compile(rf"(?<=\p{{Latin}})\p{{Mn}}+|{_MARKS_OF_NO_STEMMER}|{_INVISIBLE}")
# Turkish İ has a dot over its i in lower case, and a non-joiner sets a Persian prefix apart.
_NOT_SPELLING = regex.compile(
    rf"(?<=i)\u0307|{_MARKS_OF_NO_STEMMER}|(?!(?<=\p{{Arabic}})\u200c\p{{Arabic}}){_INVISIBLE}"
)
# In Thai and Lao, the ring of the vowel "am" is typed before a tone mark or after it.
_RING_AND_TONE = regex.compile("([\u0e4d\u0ecd])([\u0e48-\u0e4b\u0ec8-\u0ecb])")

# Normalising takes time quadratic in a run of marks. Unicode's stream-safe limit is 30 (UAX 15).
_MOST_MARKS = 30
_PILED_MARKS = regex.compile(rf"([\p{{M}}ﾞﾟ]{{{_MOST_MARKS}}})[\p{{M}}ﾞﾟ]+")

# Arabic, Persian, Devanagari, Bengali, Thai, Lao, Tibetan, Burmese and Khmer
_ZEROS = "\u0660\u06f0\u0966\u09e6\u0e50\u0ed0\u0f20\u1040\u17e0"

# Arabic, Persian and Urdu keyboards give different letters for these, and writers often leave off
# a hamza, a madda or the dots of a last letter.
_ARABIC_LETTERS = {
    "\u0627": "\u0622\u0623\u0625\u0671\u0672\u0673",  # alef
    "\u0643": "\u06a9\u06aa",  # kaf
    "\u0646": "\u06ba",  # noon
    "\u0647": "\u0629\u06be\u06c0\u06c1\u06c2\u06c3\u06d5",  # heh, and teh marbuta
    "\u064a": "\u0649\u06cc\u06d2\u06d3",  # yeh, and alef maksura
    "": "\u0653\u0654\u0655",  # a madda or hamza that has no composed form with its letter
}
_ARABIC_VARIANTS = str.maketrans(
    {variant: letter for letter, variants in _ARABIC_LETTERS.items() for variant in variants}
)

# No Unicode normal form folds these.
_LOOKALIKES = _ARABIC_VARIANTS | str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th"}
    | dict(zip("øłđðħıŧ", "olddhit", strict=True))
    | dict.fromkeys("’‘ʼʻ", "'")
    | dict.fromkeys("‐‑", "-")
    | {"\u0624": "\u0648", "\u0626": "\u064a"}  # a hamza on waw or yeh, which the stemmer reads
    | {chr(ord(zero) + digit): str(digit) for zero in _ZEROS for digit in range(10)}
)


def fold(text: str) -> str:
    """Case, compatibility forms, optional accents and invisible characters, folded away."""
    if text.isascii():
        return text.lower()
    return _normalize(text, _OPTIONAL_MARKS).translate(_LOOKALIKES)


def spelling(word: str) -> str:
    """Folded, but for the accents that a stemmer may need: köyler, informações."""
    return _normalize(word, _NOT_SPELLING).translate(_ARABIC_VARIANTS)


def as_typed(text: str) -> str:
    """Without case and compatibility forms, but with every accent."""
    return text.lower() if text.isascii() else _normalize(text, _INVISIBLES)


def _normalize(text: str, dropped: regex.Pattern[str]) -> str:
    if len(text) > _MOST_MARKS:
        text = _PILED_MARKS.sub(r"\1", text)
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    if "\u0e4d" in decomposed or "\u0ecd" in decomposed:
        decomposed = _RING_AND_TONE.sub(r"\2\1", decomposed)
    return unicodedata.normalize("NFC", dropped.sub("", decomposed))
