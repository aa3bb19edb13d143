"""What the pages hold as the server renders them."""

import random

from selectolax.lexbor import LexborHTMLParser

from indexer.query import language_model
from indexer.web.pages import reader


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
    assert address.startswith("/document?id=notes%2Fon+disk%3F.md")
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
    path = "/?q=whale&min.price=cheap"
    assert client.get(path).status_code == 422
    assert "price takes a number" in texts(client, path, "#search .empty p")[0]


def test_the_rewriting_switch_appears_only_when_configured(client, monkeypatch):
    assert texts(client, "/", ".switches label") == ["Ranking"]
    asked = []
    monkeypatch.setenv(language_model.URL, "http://127.0.0.1/never-called")
    monkeypatch.setenv(language_model.MODEL, "any")
    monkeypatch.setattr(
        language_model.Rewriter, "__call__", lambda _, q: asked.append(q) or "captain"
    )
    assert texts(client, "/", ".switches label") == ["Ranking", "Rewrite the query"]
    client.get("/?q=skipper&rewrite=1&typing=1")
    assert (
        texts(client, "/?q=skipper&rewrite=1&vs.ranker=bm25", ".hit h3") == ["The White Whale"] * 2
    )
    assert asked == ["skipper"]


def test_the_parts_of_a_long_document_hold_all_of_it_and_each_section_where_it_is_linked(
    monkeypatch,
):
    monkeypatch.setattr(reader, "PART", 40)
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices("ab \n", [20, 20, 5, rng.random()], k=rng.randrange(1, 300)))
        sections = [{"heading": "H", "start": rng.randrange(len(text))} for _ in range(3)]
        document = {"text": text, "sections": sections}
        parts = [reader.passages(document, n + 1) for n in range(reader.count_parts(document))]
        shown = "".join(line for part in parts for each in part for line in each.paragraphs)
        assert "".join(shown.split()) == "".join(text.split())
        for section in sections:
            assert section["start"] in [each.start for each in parts[section["start"] // 40]]
