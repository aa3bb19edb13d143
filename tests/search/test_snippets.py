"""What a hit shows."""

import random
import re
from functools import partial

import pytest
from indexes import in_segments, kernels, texts

import indexer
from indexer.segment.blocks import BlockReader

FILLER = "Nothing much happens here at all. " * 20


def marks(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def only_hit(document, query):
    [hit] = indexer.build([{"doc_id": "0", **document}]).search(query)
    return hit


@pytest.mark.parametrize("compiled", [False, True])
def test_snippets_cut_together_are_those_cut_alone(compiled):
    chance = random.Random(3)
    words = ["whale", "whale's", "café-whale", "ship", "sea", "sea.", "\n", "the", "白鲸"]
    documents = [
        {"doc_id": str(n), "text": " ".join(chance.choices(words, k=chance.choice([5, 90, 1500])))}
        for n in range(25)
    ]
    with kernels(compiled):
        index = in_segments(documents, 3)
        for query in "whale sea", '"whale ship" OR 白鲸':
            search = partial(index.search, query, ranker="bm25", correct=False)
            together = list(search(25))
            assert len(together) > 20
            for offset, hit in reversed(list(enumerate(together))):
                [alone] = search(1, offset=offset)
                assert (hit.snippet, marks(hit)) == (alone.snippet, marks(alone))
                assert marks(hit) or "whale" not in hit.snippet


def test_the_passage_with_the_most_of_the_query_is_chosen():
    text = f"A whale. {FILLER}Then Whales were RUNNING past the café. {FILLER}"
    hit = only_hit({"text": text}, "whale runs cafe")
    assert hit.snippet.startswith("… Then Whales were") and hit.snippet.endswith(" …")
    assert marks(hit) == ["Whales", "RUNNING", "café"]


def test_a_phrase_is_marked_as_one_and_a_prefix_by_its_words():
    hit = only_hit(
        {"text": "The state we are in: the State of the Art in coroutines."},
        '"state of the art" corout*',
    )
    assert marks(hit) == ["State of the Art", "coroutines"]


def test_a_match_inside_unspaced_text():
    hit = only_hit(
        {"text": "今天天气很好。" * 90 + "倒排索引是核心。" + "今天天气很好。" * 90}, "索引"
    )
    assert marks(hit) == ["索引"] and len(hit.snippet) < 300


def test_the_title_is_not_repeated():
    assert (
        only_hit({"title": "Emma", "text": "Emma\nA matchmaker errs."}, "emma").snippet
        == "A matchmaker errs."
    )
    assert only_hit({"title": "Emma", "text": "Emma errs."}, "emma").snippet == "Emma errs."


def test_other_prose_is_shown_when_the_match_is_there():
    assert marks(only_hit({"text": FILLER, "abstract": FILLER + "Graphs."}, "graph")) == ["Graphs"]


def test_a_hit_links_to_its_section():
    text = f"Guide\n{FILLER}Install\nRun the wizard. {FILLER}Remove\nDelete it after you install."
    sections = [
        {"heading": h, "anchor": h.lower(), "start": text.index(h)}
        for h in ("Guide", "Install", "Remove")
    ]
    page = {"url": "https://example.org/g", "title": "Guide", "text": text, "sections": sections}
    for query, anchor in {
        "wizard": "#install",
        "delete": "#remove",
        "install": "#install",
        "guide": "",
    }.items():
        assert only_hit(page, query).url == page["url"] + anchor


def test_a_page_that_is_not_to_be_archived_is_found_but_not_shown():
    index = indexer.build(
        [{"doc_id": "0", "title": "T", "text": "secret words", "noarchive": True}]
    )
    [hit] = index.search("secret")
    assert (
        "secret" not in f"{hit.snippet}{hit.fields}{index.document('0')}{list(index.documents())}"
    )


def test_text_stays_text_in_html():
    hostile = {"title": "<b>whale</b>", "text": "whale <script>x</script>", "url": "javascript:x()"}
    results = indexer.build([{"doc_id": "<i>", **hostile}]).search("whale <u>")
    assert results[0].snippet_html == "<mark>whale</mark> &lt;script&gt;x&lt;/script&gt;"
    page = results._repr_html_() + results[0].explain()._repr_html_()
    assert not any(tag in page for tag in ("<script>", "<i>", "<u>", "href"))


def test_results_as_a_table_and_as_json():
    results = indexer.build([{"doc_id": "0", "text": "whale", "price": 3, "rank": 9}]).search(
        "whale"
    )
    assert results.to_pandas()[["rank", "doc_id", "price", "fields.rank"]].values.tolist() == [
        [1, "0", 3, 9]
    ]
    assert list(results.to_dict()) == ["query", "corrected", "total", "hits"]
    assert list(results.to_dict()["hits"][0]) == [
        "doc_id",
        "score",
        "title",
        "url",
        "snippet",
        "fields",
    ]
    assert "doc_id" in texts("cat").search("dog").to_pandas()


def test_a_huge_word_does_not_push_the_match_out_of_the_snippet():
    assert texts("x" * 5000 + " a whale").search("whale")[0].snippet == "… a whale"


def test_the_phrase_is_shown_and_not_its_scattered_words():
    text = f"The state has art on show. {FILLER}The mill is state of the art now. {FILLER}"
    assert marks(only_hit({"text": text}, '"state of the art"')) == ["state of the art"]


@pytest.mark.parametrize("compiled", [False, True])
def test_marks_are_where_the_analyzer_finds_the_words(compiled):
    """Through texts of any length, with compounds and scripts that shift the positions."""
    chance = random.Random(4)
    others = [
        "e-mail",
        "os.path.join",
        "北京大学",
        "“so”",
        "naïve",
        "--",
        "->>",
        "it's",
        "a\n",
        "x.",
        "é" * 30,
    ]
    with kernels(compiled):
        for size in [1, 5, 40, 300, 900, 3000] * 4:
            words = chance.choices(others, k=size)
            wanted, shown = chance.choice(
                [
                    ("Whales", "Whales"),
                    ("sea-whale", "whale"),
                    ("(whale),", "whale"),
                    ("鯨whale", "whale"),
                ]
            )
            words.insert(chance.randint(0, size), wanted)
            document = {"doc_id": "0", "text": chance.choice([" ", "  ", "\n"]).join(words)}
            hit = only_hit(document, "whale")
            assert marks(hit) == [shown] and len(hit.snippet) < 320 and "\n" not in hit.snippet
            assert hit.fields == document


def test_a_snippet_reads_only_its_own_part_of_a_long_document(monkeypatch):
    index = texts(f"{FILLER * 300}A whale. {FILLER * 300}")
    read, block = [], BlockReader._block
    monkeypatch.setattr(BlockReader, "_block", lambda *args: read.append(args) or block(*args))
    assert "A whale." in index.search("whale").to_dict()["hits"][0]["snippet"]
    assert len(read) <= 3


def test_nothing_gives_out_the_words_of_a_page_that_is_not_to_be_archived():
    secret = {"description": "Acme buys Initech", "text": "Our club dismissed Farthingale."}
    hidden = {"doc_id": "0", "title": "Members", "headings": ["Farthingale"], "noarchive": True}
    public = {"doc_id": "1", "description": "Our club", "text": "Nobody was dismissed."}
    index = indexer.build([hidden | secret, public])
    results = index.search("members", facets="description")
    assert index.search("initech")[0].doc_id == "0"
    shown = [results.to_dict(), results[0].passages, index.terms("0"), index.vector("0")]
    shown += map(index.suggest, ["far", "members far", "ini", "club d"])
    shown += [index.search(typed).to_dict() for typed in ("farthingal", "initehc")]
    shown += [hit.explain() for hit in index.similar("0")]
    assert not re.search("initech|farthingale|dismiss", str(shown).lower())
