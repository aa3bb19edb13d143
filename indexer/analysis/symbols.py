"""Words without letters: emoji, other symbols, and operators made of punctuation."""

import unicodedata

import regex

OPERATOR_CHARACTERS = "!#$%&*+-/:<=>?@^|~"
LONGEST_OPERATOR = 4
# An operator or an option's dashes count only after one of these, or at the start of the text.
OPENERS = " \t\n\r\f\v\"'`([{\u00a0\u202f\u3000“”‘’„«»「（"

AFTER_OPENER = rf"(?<![^{regex.escape(OPENERS)}])"
_PUNCTUATION = rf"[{regex.escape(OPERATOR_CHARACTERS)}]"
_NO_OPERATOR = (
    rf"{_PUNCTUATION}*--{_PUNCTUATION}*"  # dashes, rules and the borders of tables
    r"|#+|\?!|!\?|[?!]{3,}"  # Markdown's headings, and astonishment
    rf"|(?!(?:===|<<<|>>>)(?!{_PUNCTUATION}))(?P<ornament>{_PUNCTUATION})(?P=ornament){{2,}}"
)
# One character alone is punctuation in prose: "Tom & Jerry", "either / or".
OPERATOR = (
    rf"{AFTER_OPENER}(?={_PUNCTUATION}{{2,{LONGEST_OPERATOR}}}+"
    rf"(?![{_PUNCTUATION}_\p{{L}}\p{{N}}]))"
    rf"(?!(?:{_NO_OPERATOR})(?!{_PUNCTUATION})){_PUNCTUATION}++"
)

# Emoji sequences are those of UTS 51: a flag, or pictographs with their modifiers, joined.
_SKIN_TONE = r"\p{Emoji_Modifier}"
_MODIFIERS = rf"[{_SKIN_TONE}\ufe0e\ufe0f\U000e0020-\U000e007f]*+"
_PICTOGRAPH = r"\p{Extended_Pictographic}"
# A compatibility form, such as ＋ or ℃, only stands for other characters.
_SIGNS = r"[[\p{So}\p{Sm}\p{Sc}§¶]&&[\p{dt=None}\p{dt=Canonical}]]"
# These belong to the word beside them, or lay text out, and a phrase must match across them.
_UNSEARCHED = (
    r"[\x00-\x7f™®°−▪▫\ufffc\ufffd\p{Box_Drawing}\p{Block_Elements}"
    rf"[\p{{Geometric_Shapes}}--{_PICTOGRAPH}]]"
)
SYMBOL = (
    r"\p{Regional_Indicator}{2}"
    rf"|[[{_PICTOGRAPH}{_SIGNS}]--{_UNSEARCHED}]\p{{M}}{{0,3}}+{_MODIFIERS}"  # ∉ is ∈ and a mark
    rf"(?:\u200d{_PICTOGRAPH}{_MODIFIERS})*+"
)

_PRESENTATION = regex.compile("[\u200d\ufe0e\ufe0f]")
_SKIN_TONES = regex.compile(_SKIN_TONE)


def fold_symbol(symbol: str) -> tuple[str, str]:
    """The symbol without its skin tones, and with them. Tags stay, as they tell flags apart."""
    toned = unicodedata.normalize("NFC", _PRESENTATION.sub("", symbol))
    return _SKIN_TONES.sub("", toned), toned
