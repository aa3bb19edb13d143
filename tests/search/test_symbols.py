"""Emoji, symbols, operators and options are words."""

import random

import numpy as np
import pytest
from indexes import ids, kernels, texts

from indexer import Analyzer
from indexer.analysis import symbols
from indexer.segment.chunks import ChunkStream

PLAIN = Analyzer("plain", stop_words=False)
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
WALES = "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f"


def placed(text, analyzer=PLAIN):
    return [(token.term, token.position) for token in analyzer.tokens(text)]


@pytest.mark.parametrize("analyzer", ["english", "greek"])
@pytest.mark.parametrize(
    ("document", "query", "other"),
    [
        ("launch🚀day", "🚀", "🛸"),
        ("🎉🎉🚀", "🚀", "🎉"),
        ("I ❤\ufe0f it", "❤", "💙"),
        ("❤", "❤\ufe0f", "❤\ufe0f\u200d🔥"),
        ("👍🏽", "👍", "👎🏽"),
        ("👍", "👍🏽", "👎🏽"),
        ("👩🏽\u200d🚀", "👩\u200d🚀", "👩 🚀"),
        ("🇫🇷🇩🇪", "🇩🇪", "🇸🇩🇪🇸"),
        (SCOTLAND, SCOTLAND, WALES + "🏴"),
        ("1\ufe0f\u20e3", "1\u20e3", "1"),
        ("5€", "€", "£5"),
        ("press ⌘C", "⌘", "⌥C"),
        ("x ∈\u0338 A", "∉", "x ∈ A"),
        ("see § 12", "§", "see 12"),
    ],
)
def test_a_symbol_finds_itself_and_no_other(analyzer, document, query, other):
    assert ids(texts(document, other, analyzer=analyzer).search(query)) == ["0"]


def test_the_skin_tone_as_typed_comes_first():
    assert ids(texts("👍🏻", "👍🏽", "other").search("👍🏽")) == ["1", "0"]


@pytest.mark.parametrize(
    "operator", "->> := <= != && || ** :: => ++ += === <=> #>> @@ !~~* ?: // >>>=".split()
)
@pytest.mark.parametrize("frame", ["{}", "x {} y", "the “{}” sign", "`{}`", "walrus ({}), or {}."])
def test_an_operator_that_stands_alone_is_found(operator, frame):
    index = texts(frame.replace("{}", operator), f"x{operator}y <> z")
    assert ids(index.search(operator, syntax=False)) == ["0"]


@pytest.mark.parametrize(
    "between",
    "- -- --- ----- ===== ==== *** ~~~ ... … & / * | ## ### ?! !!! |--| :--: • ● ─── ™ ® °".split(),
)
def test_punctuation_and_ornaments_take_no_position(between):
    assert placed(f"one {between} two") == [("one", 0), ("two", 1)]


@pytest.mark.parametrize("text", ["**one** two", "one:: two", "one?? **two.**", "**один** **два**"])
def test_punctuation_on_a_word_is_no_operator(text):
    assert len(placed(text)) == 2


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("commit -m", [("commit", 0), ("-m", 1), ("m", 1)]),
        ("[--force]", [("--force", 0), ("force", 0)]),
        ("--no-verify", [("--no-verify", 0), ("noverify", 0), ("no", 0), ("verify", 1)]),
        ("“-Wall”", [("-wall", 0), ("wall", 0)]),
        ("--color=auto", [("--color", 0), ("color", 0), ("auto", 1)]),
        ("lost. --Milton", [("lost", 0), ("milton", 1)]),
        ("wait--no -5 ---x", [("wait", 0), ("no", 1), ("5", 2), ("x", 3)]),
    ],
)
def test_an_option_has_a_whole_form_with_its_dashes(text, tokens):
    assert placed(text) == tokens


def test_an_option_outranks_its_letter():
    index = texts("m m m", "use -m for a message", "other words")
    assert ids(index.search("-m", syntax=False)) == ["1", "0"]


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("name", ["english", "turkish"])
def test_chunks_have_the_tokens_of_the_whole_text(name, compiled):
    chance, analyzer = random.Random(2), Analyzer(name)
    pieces = [
        *symbols.OPERATOR_CHARACTERS,
        *symbols.OPENERS,
        *"aMIs1_.,;)\\éİрМ索🚀🏽🇩∈\u0338\u200d\ufe0f\u0301\u1112\u1161\x1c",
        *[" ", "-", "--", "+", "++", "#", "=", "“", "'", "m", "M"] * 3,
        "KÖYLER",
    ]
    values = ["".join(chance.choices(pieces, k=chance.randint(0, 12))) for _ in range(8000)]
    encoded, chunks = [value.encode() for value in values], ChunkStream()
    with kernels(compiled):
        chunks.add(np.frombuffer(b"".join(encoded), np.uint8), np.cumsum(list(map(len, encoded))))
    lines, stream, edges = chunks.finish()
    distinct = lines.tobytes().decode().split("\n")
    assert len(distinct) > 2**12  # so the table has grown, and the chunks were scanned again
    for value, start, end in zip(values, edges, edges[1:], strict=False):
        found, before = [], 0
        for number in stream[start:end]:
            tokens = analyzer.tokens(distinct[number])
            found += [(token.term, before + token.position) for token in tokens]
            before += sum(not token.whole for token in tokens)
        assert found == placed(value, analyzer), value
