"""Ranking by sections and links, and opening at the right place."""

import random

import pytest
from indexes import in_segments, ranking

import indexer

FILLER = "Nothing much happens here at all. " * 30


def page(name, *sections, outlinks=(), title=None):
    """Each section is (anchor, heading, body)."""
    text, listed = "", []
    for anchor, heading, body in sections:
        listed.append({"heading": heading, "anchor": anchor, "start": len(text)})
        text += f"{heading}\n{body}\n"
    return {
        "doc_id": name,
        "url": f"https://example.org/{name}",
        "title": title or sections[0][1],
        "text": text,
        "headings": [section["heading"] for section in listed],
        "sections": listed,
        "outlinks": [f"https://example.org/{link}" for link in outlinks],
    }


def opened(index, query):
    return index.search(query)[0].url.removeprefix("https://example.org/")


MANUAL = [
    page(
        "functions",
        ("top", "Built-in functions", FILLER),
        *((name, f"{name}(object)", FILLER) for name in ("abs", "len", "min", "max", "sum")),
        ("print", "print(*objects, sep=' ')", "Write objects to a stream."),
    ),
    page("output", ("top", "Fancy output", "To print, call print. Print often, print well.")),
    page(
        "types",
        ("top", "Built-in types", FILLER),
        ("dict.get", "get(key, default)", "The value for a key."),
        ("Map", "Map", "A picture of a place."),
        ("map", "map(function, items)", "Apply a function."),
    ),
    page("inspect", ("top", "Inspect", ""), ("a", "inspect.get_all()", "Get a dict. Get a dict.")),
    page("push", ("top", "git-push", FILLER), ("f", "-f, --force", "Overwrite."), ("n", "-n", "")),
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("print", "functions#print"),
        ("dict.get", "types#dict.get"),
        ("map", "types#map"),
        ("Map", "types#Map"),
        ("push --force", "push#f"),
        ("built-in functions", "functions"),
        ("stream", "functions#print"),
        ("overwri", "push#f"),
    ],
)
def test_a_search_opens_where_the_name_is_defined(query, expected):
    assert opened(indexer.build(MANUAL), query) == expected


def test_a_definition_is_found_behind_many_pages_that_use_the_word():
    users = [page(f"use{n}", ("top", f"Story {n}", "print " * 9)) for n in range(120)]
    assert opened(indexer.build(MANUAL + users), "print") == "functions#print"


def test_links_count_for_pages_and_sections_while_their_pages_live():
    twins = [
        page(name, ("top", "Guide", ""), ("one", "Part", "krill"), ("two", "Part", "krill"))
        for name in "ab"
    ]
    index = indexer.build([*twins, page("c", ("top", "Other", ""), outlinks=["b#two", "c#top"])])
    assert opened(index, "krill") == "b#two"
    [links] = [p for p in index.search("krill")[0].explain().parts if p.name == "links to the page"]
    assert links.details == {"pages": 1}
    index.delete("c")
    assert opened(index, "krill") == "a#one"


@pytest.mark.parametrize(
    "link", ["guide/b.html#two", "/guide/b.html#two", "./guide/../guide/b.html#two"]
)
def test_links_count_in_a_folder(tmp_path, link):
    (tmp_path / "guide").mkdir()
    for name in "ab":
        parts = "".join(f"<h2 id={anchor}>Part</h2><p>krill</p>" for anchor in ("one", "two"))
        (tmp_path / f"guide/{name}.html").write_text(f"<h1>Guide</h1>{parts}")
    (tmp_path / "notes.md").write_text(f"# Notes\n\nRead [this]({link}) before you set out to sea.")
    assert indexer.build(tmp_path).search("krill")[0].url.endswith("/guide/b.html#two")


def test_scores_after_updates_are_those_of_a_fresh_build():
    chance, words = random.Random(2), ["ant", "bee", "cat", "dog", "eel", "fox"]

    def any_page(name):
        sections = [
            (f"s{n}", chance.choice(words), " ".join(chance.choices(words, k=chance.randint(0, 9))))
            for n in range(chance.randint(1, 4))
        ]
        links = [f"p{chance.randrange(90)}#s{chance.randrange(3)}" for _ in range(4)]
        return page(name, *sections, outlinks=links) | {"stars": chance.randrange(999)}

    index = in_segments([any_page(f"p{n}") for n in range(90)], 3, popularity="stars")
    index.delete([f"p{n}" for n in range(0, 90, 7)])
    index.add([any_page(f"p{n}") for n in range(0, 90, 11)])
    fresh = indexer.build(list(index.documents()), popularity="stars")
    for query in "ant", "bee cat", '"dog eel" OR fox', "ant do", "f*":
        assert ranking(index, query) == ranking(fresh, query)
        assert index.search(query).to_dict() == fresh.search(query).to_dict()


def test_a_hit_lists_its_matching_sections():
    guide = page(
        "guide",
        ("top", "Guide", FILLER),
        ("food", "Food", f"{FILLER * 4}They eat krill. {FILLER * 4}"),
        ("songs", "Songs", FILLER),
        ("krill", "Krill", "Small and pink."),
    )
    [hit] = indexer.build([guide]).search("krill")
    first, second = hit.passages
    assert (first.url, first.heading) == (hit.url, "Krill")
    assert second.url.endswith("#food") and second.score < first.score
    assert "They eat krill." in second.text and len(second.text) < 2000
    assert hit.fields == guide
    [short] = indexer.build([{"doc_id": "0", "text": "krill"}]).search("krill")[0].passages
    assert (short.doc_id, short.text) == ("0", "krill")


@pytest.mark.parametrize("entry", ["{} . . . . . . {}", "{} {}"])
def test_a_table_of_contents_is_not_the_answer(entry):
    chapters = ["1 Whale songs", "2 Whale food", "3 Whale calves", "4 Ocean currents"]
    pages = ["Contents\n" + "\n".join(entry.format(c, n) for n, c in enumerate(chapters, 2))]
    pages += [f"{FILLER}\n{chapter}\n{FILLER}" for chapter in chapters]
    book = {"doc_id": "0", "url": "https://example.org/book.pdf", "text": "", "sections": []}
    for number, text in enumerate(pages, 1):
        start = len(book["text"])
        book["sections"].append({"heading": "Page", "anchor": f"page={number}", "start": start})
        book["text"] += text + "\n"
    index = indexer.build([book])
    assert opened(index, "whale food") == "book.pdf#page=3"
    assert opened(index, "currents") == "book.pdf#page=5"


def test_having_the_rare_word_counts():
    documents = [
        {"doc_id": "operators", "title": "The operator module", "text": "operator " * 8},
        {"doc_id": "walrus", "text": f"A walrus. {FILLER * 3}It is an operator."},
        *({"doc_id": str(n), "text": FILLER + "operator" * (n < 9)} for n in range(90)),
    ]
    index = indexer.build(documents)
    assert index.search("walrus operator", ranker=indexer.Auto(coverage=0))[0].doc_id != "walrus"
    assert index.search("walrus operator")[0].doc_id == "walrus"
