"""What the pages hold as the server renders them."""

import random

import pytest
from selectolax.lexbor import LexborHTMLParser

import indexer
from indexer.query import language_model
from indexer.web.pages import reader
from indexer.web.pages.code_blocks import blocks


def texts(client, path, selector):
    nodes = LexborHTMLParser(client.get(path).text).css(selector)
    return [" ".join(node.text().split()) for node in nodes]


def links(client, path, selector):
    return [
        node.attributes["href"] for node in LexborHTMLParser(client.get(path).text).css(selector)
    ]


def test_books_and_publications_show_their_own_fields(client):
    assert texts(client, "/?q=captain", ".facts span") == ["Sea", "£12.50", "★ 5"]
    assert texts(client, "/?q=glaciers", ".facts span") == ["A. Berg, C. Firn", "2021"]


def test_hits_lead_to_their_section_and_local_files_to_the_reader(client):
    local, online = sorted(links(client, "/?q=sextant", ".hit h3 a"))
    assert online == "https://docs.example/manual#calibration"
    address, _, fragment = local.partition("#")
    assert address.startswith("document?id=notes%2Fon+disk%3F.md")
    assert texts(client, address, f"#{fragment} h2") == ["Calibration"]


def test_a_correction_can_be_declined(client):
    assert texts(client, "/?q=captian", "#instead strong") == ["captain"]
    [exact] = links(client, "/?q=captian", "#instead a")
    assert texts(client, exact, ".empty h3") == ["Nothing matches “captian”"]


def test_half_a_word_is_finished_unless_the_search_is_to_be_exact(client):
    assert texts(client, "/?q=gla", ".hit h3") == ["On Glaciers"]
    assert texts(client, "/?q=gla", "#instead strong") == ["glaciers"]
    assert texts(client, "/?q=gla&exact=1", ".hit h3") == []


def test_a_facet_still_counts_its_other_values(client):
    path = "/?q=whale&f.category=poetry"
    assert texts(client, path, ".choice") == ["Sea 2", "Poetry 1"]
    assert texts(client, path, ".choice :checked + span") == ["Poetry"]


def test_pages_keep_the_state(client):
    [second] = links(client, "/?q=garden&sort=price&max.price=12", "a[rel=next]")
    assert texts(client, second, ".hit h3") == ["Garden 11", "Garden 12"]


def test_a_bad_filter_keeps_the_search_box_and_names_the_cause(client):
    path = "/?q=whale&min.colour=red"
    assert client.get(path).status_code == 422
    assert "colour" in texts(client, path, "#search .empty p")[0]


@pytest.mark.parametrize(
    ("box", "hits"),
    [
        ("min.rating=4,5", 1),
        ("min.rating=4%2B", 2),
        ("min.rating=≥ 4", 2),
        ("max.price=£12,50", 2),
        ("max.price=1,000", 3),
        ("max.price=1.000,5", 3),
    ],
)
def test_a_range_is_read_as_people_type_it(client, box, hits):
    assert len(texts(client, f"/?q=whale&{box}", ".hit")) == hits


def test_a_range_that_makes_no_sense_is_left_out_with_a_message(client):
    path = "/?q=whale&min.price=cheap&max.price=20&f.category=Sea"
    assert texts(client, path, ".hit h3") == ["The White Whale"]
    assert texts(client, path, ".range .warning")[0].startswith("“cheap” is not used")
    assert texts(client, path, ".choice :checked + span") == ["Sea"]


def test_hits_have_all_the_words_and_a_link_leads_to_the_rest(client):
    assert texts(client, "/?q=whale+captain", ".hit h3") == ["The White Whale"]
    assert texts(client, "/?q=whale+captain", "#partial a") == ["Show 2 more with only some"]
    [rest] = links(client, "/?q=whale+captain", "#partial a")
    assert len(texts(client, rest, ".hit")) == 3
    assert texts(client, "/?q=whale+-captain", "#excluded strong") == ["captain"]


def test_every_value_of_a_facet_can_be_reached_and_a_chosen_one_is_counted(connect, tmp_path):
    authors = [f"A{n:02}" for n in range(60) for _ in range(2 + (n < 7))]
    rows = [{"text": f"star {n}", "authors": [a], "pages": n} for n, a in enumerate(authors)]
    client, path = connect(indexer.build(rows, tmp_path).path), "/?q=star&f.authors=A59"
    assert texts(client, path, ".choice")[6:] == ["A06 3", "A59 2"]
    while more := links(client, path, ".more"):
        [path] = more
    assert len(texts(client, path, ".choice")) == 60
    assert texts(client, "/?q=star&sort=-pages", ".facts span")[:2] == ["A59", "Pages: 126"]


def test_a_hit_lists_its_other_sections_and_the_reader_marks_words_and_sets_code(connect, tmp_path):
    code = "import os\n\ndef whale(x):\n    return x"
    notes = "# Notes\n\nIntro.\n\n## One\n\nWhales, whales.\n\n"
    notes += f"## Two\n\nSo:\n\n```\n{code}\n```\n\nEnd."
    (tmp_path / "notes.md").write_text(notes)
    client = connect(indexer.build(tmp_path / "notes.md", tmp_path / "index").path)
    assert texts(client, "/?q=whale", ".section, .sections a") == ["› One", "Two"]
    [other] = links(client, "/?q=whale+-shark", ".sections a")
    assert texts(client, other, ".prose mark") == ["Whales", "whales", "whale"]
    assert texts(client, other, ".prose pre") == [" ".join(code.split())]
    assert texts(client, other, ".prose p")[-2:] == ["So:", "End."]


def test_a_session_at_a_prompt_is_one_block():
    session = ">>> for x in xs:\n...     print(x)\n...\n1\n>>> y\n2"
    assert blocks(f"Like so:\n{session}\nIt counts.") == [
        ("Like so:", False),
        (session, True),
        ("It counts.", False),
    ]


@pytest.mark.parametrize("ranker", ["bm25", "bm25f", "tfidf", "tfidf-fields"])
def test_each_rows_formula_gives_its_value(client, ranker):
    def leaves(part):
        return [leaf for each in part["parts"] for leaf in leaves(each)] or [part]

    why = client.get(f'/api/explain?q="white whale" ocean&ranker={ranker}&doc_id=moby').json()
    for leaf in leaves(why):
        assert eval(leaf["formula"], leaf["details"]) == pytest.approx(leaf["value"], abs=1e-4)


def test_the_rewriting_switch_appears_only_when_configured(client, monkeypatch):
    assert texts(client, "/", ".switches label") == ["Ranking"]
    asked = []
    monkeypatch.setenv(language_model.URL, "http://127.0.0.1/never-called")
    monkeypatch.setenv(language_model.MODEL, "any")
    monkeypatch.setattr(
        language_model.Rewriter, "__call__", lambda _, q: asked.append(q) or "captain"
    )
    assert texts(client, "/", ".switches label") == ["Ranking", "Rewrite the query"]
    assert (
        texts(client, "/?q=skipper&rewrite=1&vs.ranker=bm25", ".hit h3") == ["The White Whale"] * 2
    )
    assert asked == ["skipper"]


def test_the_parts_of_a_long_document_hold_all_of_it_and_each_section_where_it_is_linked(
    monkeypatch,
):
    monkeypatch.setattr(reader, "PART_LENGTH", 40)
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices("ab \n", [20, 20, 5, rng.random()], k=rng.randrange(1, 300)))
        sections = [{"heading": "H", "start": rng.randrange(len(text))} for _ in range(3)]
        document = {"text": text, "sections": sections}
        parts = [reader.sections(document, n + 1) for n in range(reader.count_parts(document))]
        shown = "".join(one.text for part in parts for each in part for one in each.blocks)
        assert "".join(shown.split()) == "".join(text.split())
        for section in sections:
            assert section["start"] in [each.start for each in parts[section["start"] // 40]]
