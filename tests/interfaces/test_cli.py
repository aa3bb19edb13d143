"""The `indexer` command."""

import json
import subprocess
import sys

import pytest

from indexer.cli import main

BOOKS = [
    {
        "doc_id": "moby",
        "url": "https://example.org/moby",
        "title": "Moby-Dick",
        "text": "A white whale.",
        "price": 9,
    },
    {
        "doc_id": "evil",
        "title": "\x1b]0;owned\x07Whale\u202e",
        "text": "A whale \x1b[2J\x9b.",
        "shelf": "\x1b[1m",
    },
]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data/documents").mkdir(parents=True)
    (tmp_path / "data/documents/a.jsonl").write_text("".join(json.dumps(b) + "\n" for b in BOOKS))

    def run(*arguments, status=0):
        found, printed = main(arguments), capsys.readouterr()
        assert found == status, printed
        return printed.out + printed.err

    return run


def test_with_no_index_it_says_what_to_run(run):
    assert "make index" in run("search", "whale", status=1)


def test_build_and_search(run):
    assert run("build").startswith("2 documents in data/index")
    assert run("search", "white", "whales", "-k", "1", "--ranker", "bm25").splitlines()[2:] == [
        "  1. 0.953  Moby-Dick",
        "     https://example.org/moby",
        "     A **white** **whale**.",
    ]
    answer = json.loads(run("search", "whiet", "--json", "--explain"))
    assert (answer["query"], answer["corrected"], answer["total"]) == ("whiet", "white", 1)
    assert answer["hits"][0]["fields"] == {"price": 9}
    assert answer["hits"][0]["explanation"]["value"] == answer["hits"][0]["score"]
    assert "takes: idf" in run("search", "whale", "--ranker", "tfidf", "--k1", "2", status=1)
    assert "^" in run("search", "whale AND", "--strict", status=1)
    assert "Moby" in run("search", "--like", "evil")


@pytest.mark.parametrize(
    "command",
    [
        ("search", "whale\x1b", "--explain", "--facet", "shelf"),
        ("search", "whale", "--json"),
        ("suggest", "wha"),
    ],
)
def test_no_control_character_reaches_the_terminal(run, command):
    run("build")
    printed = run(*command)
    assert "owned" in printed and printed.replace("\n", "").isprintable()


def test_change_and_inspect(run, tmp_path):
    (tmp_path / "note.md").write_text("# Krill\n\nWhales eat it.")
    run(*"build --field price=label --field title=3 --analyzer plain --stop-words none".split())
    assert run("add", "note.md") == "Added 1 document; the index has 3.\n"
    assert "Not in the index: nosuch" in run("delete", "evil", "nosuch", status=1)
    assert run("merge") == "2 documents in 1 segment.\n"
    assert "price (label)" in run("stats")
    assert json.loads(run("stats", "--json"))["documents"] == 2
    _header, *rows = map(str.split, run("analyze", "The Cafés").splitlines())
    assert rows == [["0", "The", "the", "the"], ["1", "Cafés", "cafes", "cafes"]]
    assert run("compact").startswith("Kept 2 documents")
    assert run("build").startswith("2 documents")
    assert run("check") == "The index is sound.\n"
    [segment, *_] = (tmp_path / "data/index").glob("*.segment")
    segment.unlink()
    assert f"{segment.name} is missing" in run("check", status=1)


def test_a_row_with_no_text_shows_its_fields(run, tmp_path):
    (tmp_path / "a.csv").write_text("title,author,year\nEmma,Jane Austen,1815\n")
    run("build", "a.csv")
    assert run("search", "austen").endswith("     author: Jane Austen, year: 1815\n")


def test_a_small_job_loads_nothing_heavy(run):
    script = (
        "import sys; from indexer.cli import main; main(['build']); main(['search', 'whale']);"
        "sys.exit(sorted({'numba', 'pandas', 'nltk', 'scrapy', 'scipy'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
