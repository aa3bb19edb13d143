"""Cut text into words, and a compound word into its parts and its whole forms.

Each part takes one position. A whole form (`os.path.join`, `c++`, `email` for "e-mail")
shares the position of its first part, so phrases are matched on parts alone. In a script
written without spaces the parts are characters and the whole forms are pairs of them.
An emoji, another symbol or an operator is a word of one part.
"""

import re
import string
from collections.abc import Iterator
from itertools import accumulate, count, repeat
from operator import add

import regex

from indexer.analysis.folding import fold
from indexer.analysis.symbols import AFTER_OPENER, OPERATOR, SYMBOL, fold_symbol
from indexer.memo import Memo

# The scan kernel cuts text at every ASCII character but these, operators and options' dashes.
WORD_CHARACTERS = string.ascii_letters + string.digits + "_+#"
JOINERS = "-.'@&,"  # these count only between two word characters

_SCRIPTS = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
)
_UNSPACED = rf"[[{_SCRIPTS}]&&[\p{{L}}\p{{Nl}}]]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--[ʼʻ]]"
_SILENT = r"[\p{M}\u00ad\u200c\u200d\u2060\ufeff]"
_APOSTROPHE = "['’‘ʼʻ＇]"
_PART = rf"{_LETTER}[{_LETTER}{_SILENT}]*+(?:{_APOSTROPHE}(?i:s|t|d|m|re|ve|ll)(?!{_LETTER}))?"
_JOINER = rf"_*+(?:[-‐‑－.．@&]|{_APOSTROPHE})?_*+|(?<=[0-9]),(?=[0-9]{{3}}(?![0-9]))"
_SIGN = r"[+＋]{2}|[#＃♯]"
# Two dashes before a capital introduce an author's name: "--Milton".
_DASHES = rf"{AFTER_OPENER}(?:-(?=[A-Za-z])|--(?=[a-z]))"
_WORDS = regex.compile(
    rf"(?P<run>{_UNSPACED}[{_UNSPACED}{_SILENT}ﾞﾟ]*+)"
    rf"|(?:(?<!_)_++|{_DASHES})?(?P<part>{_PART})(?:(?:{_JOINER})(?P<part>{_PART}))*+"
    rf"(?:_++|(?:{_SIGN})(?!\p{{L}}))?"
    rf"|(?P<symbol>{SYMBOL}|{OPERATOR})",
    regex.VERSION1,
)
# A character is the same however it is composed: a Hangul syllable may come as its jamo, the
# vowel "am" of Thai and Lao as a ring and "aa", and Lao's ໜ and ໝ as two letters each.
_CHARACTERS = regex.compile(
    rf"(?:ຫ[ນມ]|{_UNSPACED})"
    rf"(?:[\u0e4d\u0ecd]\p{{M}}?[าາ]|[{_SILENT}ﾞﾟำຳ\p{{hst=V}}\p{{hst=T}}])*",
    regex.VERSION1,
)
_SHORT_RANGE = re.compile(r"[0-9]{1,3}-[0-9]{1,3}")
_INITIALS = re.compile(r"[^\W\d_](?:\.[^\W\d_])+")
_DROPPED = re.compile("[-',]")

# (folded spelling, first part, number of parts, start, end); offsets are into the text.
Form = tuple[str, int, int, int, int]


def words(text: str) -> Iterator[tuple[list[Form], list[Form]]]:
    """Yield each word's parts and whole forms. Parts are numbered through the text."""
    position = 0
    for word in _WORDS.finditer(text):
        kind = word.lastgroup
        if kind == "run":
            parts, wholes = _characters(word[0], word.start(), position)
        elif kind == "symbol":
            parts, wholes = _symbol(word[0], word.start(), position)
        else:
            spans = word.spans("part")
            parts = [
                (_part(text[start:end]), number, 1, start, end)
                for number, (start, end) in enumerate(spans, position)
            ]
            start, end = word.span()
            wholes = [] if spans[0] == (start, end) else _whole_forms(text, start, end, parts)
        position += len(parts)
        yield parts, wholes


def _characters(run: str, start: int, position: int) -> tuple[list[Form], list[Form]]:
    """Each character with its marks, and each pair of them."""
    characters = _CHARACTERS.findall(run)
    folded = list(map(_folded_characters.__getitem__, characters))
    edges = list(accumulate(map(len, characters), initial=start))
    pairs = map(add, folded, folded[1:])
    return (
        list(zip(folded, count(position), repeat(1), edges, edges[1:])),
        list(zip(pairs, count(position), repeat(2), edges, edges[2:])),
    )


def _symbol(text: str, start: int, position: int) -> tuple[list[Form], list[Form]]:
    """An emoji with a skin tone has that for its whole form, and so meets the other tones."""
    bare, toned = fold_symbol(text)
    place = (position, 1, start, start + len(text))
    return [(bare, *place)], [] if toned == bare else [(toned, *place)]


def is_plain(text: str) -> bool:
    """Whether the text is one word of one part, which lower case is enough to fold."""
    return text.isalnum() and text.isascii()


def is_unspaced(word: str) -> bool:
    found = _WORDS.match(word)
    return found is not None and found.lastgroup == "run"


def _part(text: str) -> str:
    folded = fold(text)
    if folded.isalnum():
        return folded
    # Some compatibility forms hold spaces or punctuation, which no term may.
    return "".join(folded.removesuffix("'s").replace("'", "").replace("(", "").split()) or text


_folded_characters = Memo(_part)


def _whole_forms(text: str, start: int, end: int, parts: list[Form]) -> list[Form]:
    """The word itself and, of `loop.create_task`, each dotted name that is a compound too."""
    forms = [(whole_form(text[start:end]), parts[0][1], len(parts), start, end)]
    if text[start] == "-":  # an option, which is also the word that follows its dashes
        start = parts[0][3]
        return forms if parts[0][4] == end else forms + _whole_forms(text, start, end, parts)
    names = text[start:end].split(".")
    if len(names) > 1:
        rest = iter(parts)
        part = next(rest, None)
        for name in names:
            end, inside = start + len(name), []
            while part and part[4] <= end:
                inside.append(part)
                part = next(rest, None)
            if inside and inside[0][3:] != (start, end):
                forms.append((whole_form(name), inside[0][1], len(inside), start, end))
            start = end + 1
    return forms


def whole_form(word: str) -> str:
    """Hyphens are optional, except in an option and where dropping one turns 3-11 into 311."""
    folded = fold(word).removesuffix("'s")
    if folded.startswith("-"):
        return folded
    if "." in folded and _INITIALS.fullmatch(folded):
        return folded.replace(".", "")
    return folded if _SHORT_RANGE.fullmatch(folded) else _DROPPED.sub("", folded).replace("♯", "#")
