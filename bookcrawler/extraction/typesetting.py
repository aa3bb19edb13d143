"""Put together the words that typesetting took apart in a PDF."""

import re
import unicodedata
from collections import Counter

# TeX draws an accent as a sign of its own, just before its letter.
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])( ?)([A-Za-zı])")
# PDFium joins two lines at a hyphen, for which it leaves U+0002 or U+FFFE.
_BROKEN_WORD = re.compile(r"(?<![\w-])([\w-]*+)[\x02\ufffe]\s*(?=([\w-]*+))")
_WORD = re.compile(r"\w+(?:-\w+)*")
_UNSPACED = "\u0e00-\u0eff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f"  # Thai, Lao, CJK
_ENDS_OPEN = re.compile(f"(?![。！？：])[{_UNSPACED}]")
_STARTS = re.compile(f"[{_UNSPACED}]")
_FULL = 0.7  # of a page's usual longest line: one that is shorter was not wrapped


def mend_words(pages: list[str]) -> list[str]:
    """Put accents on their letters, and rejoin the words that were broken at the end of a line."""
    pages = [_unwrap(_LOOSE_ACCENT.sub(_accented, page)) for page in pages]
    if not any("\x02" in page or "\ufffe" in page for page in pages):
        return pages
    # The halves of a broken word are tied with "_", so that they do not count as words.
    tied = (_BROKEN_WORD.sub(r"\1_", page).lower() for page in pages)
    words = Counter(word for page in tied for word in _WORD.findall(page))

    def rejoined(match: re.Match[str]) -> str:
        return f"{match[1]}-" if _is_compound(match[1], match[2], words) else match[1]

    return [_BROKEN_WORD.sub(rejoined, page) for page in pages]


def _accented(match: re.Match[str]) -> str:
    accent, space, letter = match.groups()
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 2]
    # These two also serve as quotation marks and apostrophes: `echo`, it´s.
    if accent == "`" and (space or letter not in "aeiou" or not before.isalpha()):
        return match[0]
    if accent == "´" and letter == "s" and not after[:1].isalpha():
        return match[0]
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
    return composed if len(composed) == 1 else match[0]


def _is_compound(first: str, second: str, words: Counter[str]) -> bool:
    """Whether the hyphen at a line's end is the word's own, by its look or by the other words."""
    hyphenated, joined = words[f"{first}-{second}".lower()], words[f"{first}{second}".lower()]
    if hyphenated or joined:
        return hyphenated > joined
    if "-" in first + second or not (first[-1:] + second[:1]).isalpha():
        return True  # typesetters break a compound only at its own hyphens
    if first[-1:].isupper() != second[:1].isupper():
        return True
    return all(len(half) > 3 and words[half.lower()] for half in (first, second))


def _unwrap(page: str) -> str:
    """Join the lines of scripts without spaces, where a line may end in the middle of a word."""
    if not _STARTS.search(page):
        return page
    lines = [line.strip() for line in page.splitlines()]
    widths = sorted(len(line) for line in lines if _ENDS_OPEN.match(line[-1:]))
    full = _FULL * widths[len(widths) * 3 // 4] if widths else 0
    wrapped = (
        len(line) >= full and _ENDS_OPEN.match(line[-1:]) and _STARTS.match(after)
        for line, after in zip(lines, [*lines[1:], ""], strict=True)
    )
    return "".join(line + "\n" * (not joins) for line, joins in zip(lines, wrapped, strict=True))
