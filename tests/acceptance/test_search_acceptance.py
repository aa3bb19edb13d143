"""Indexing and ranking on real public data, which lies beside the project where there is any."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import indexer

SHARED = Path(__file__).parents[3] / "shared"
PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")
POSTGRESQL_DOCS = Path("/usr/share/doc/postgresql-doc-15/html")

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="no ../shared folder")
needs_docs = pytest.mark.skipif(not PYTHON_DOCS.is_dir(), reason="python3.11-doc is not installed")


def figures(tmp_path, script, *arguments):
    """Run one of the shared checks, and return the table that it prints."""
    command = [sys.executable, SHARED / "checks" / script, *arguments, "--json", tmp_path / "out"]
    subprocess.run(command, check=True)
    return json.loads((tmp_path / "out").read_text())


@pytest.fixture(scope="module")
def goodreads():
    return indexer.build(SHARED / "data/books/goodreads.jsonl.gz")


def test_queries_as_people_type_them():
    subprocess.run([sys.executable, SHARED / "checks/search_cases.py"], check=True)


def test_relevance(tmp_path):
    table = figures(tmp_path, "relevance.py", "--semantic")
    assert table["default"]["mean"] >= 0.524 and table["semantic"]["mean"] >= 0.572
    assert all(table["default"][name] >= score - 0.01 for name, score in table["bm25"].items())


@needs_docs
def test_known_items(tmp_path):
    table = figures(tmp_path, "known_item.py", PYTHON_DOCS)
    assert table["modules"] >= 0.98 and table["members"] >= 0.98 and table["typos"] >= 0.98


@needs_docs
@pytest.mark.skipif(not POSTGRESQL_DOCS.is_dir(), reason="postgresql-doc-15 is not installed")
def test_a_search_leads_where_a_manuals_own_index_does(tmp_path):
    python = figures(tmp_path, "site_search.py", PYTHON_DOCS, "genindex-all.html")["mean"]
    postgresql = figures(tmp_path, "site_search.py", POSTGRESQL_DOCS, "bookindex.html")["mean"]
    mean = {name: (python[name] + postgresql[name]) / 2 for name in python}
    assert mean["page"] >= 0.70 and mean["top 5"] >= 0.90 and mean["place"] >= 0.63


def test_a_shopper_gets_the_book_that_they_mean(tmp_path):
    table = figures(tmp_path, "catalogue.py")
    assert table["default"]["mean"] >= 0.96 and table["popularity"]["mean"] >= 0.98
    assert min(table["popularity"].values()) >= 0.95


def test_misspellings_are_put_right(goodreads):
    def found(text):
        return goodreads.search(f'"{text}"', 1, ranker="bm25")

    lines = (SHARED / "data/spelling/wikipedia.tsv").read_text().lower().splitlines()
    pairs = [line.split("\t") for line in lines]
    pairs = [(wrong, right) for wrong, right in pairs if found(right) and not found(wrong)]
    put_right = sum(goodreads.search(wrong, 1).corrected == right for wrong, right in pairs)
    share = put_right / len(pairs)
    print(f"{share:.3f} of {len(pairs)} misspellings put right")
    assert share >= 0.8


def test_books_filter_and_facet(goodreads):
    assert len(goodreads) == 26_498
    narrowed = {"authors": "J.K. Rowling", "rating": (4.4, None), "year": (1997, 2007)}
    results = goodreads.search("harry potter", 100, filter=narrowed, facets=list(narrowed))
    assert results.total == len(results) >= 7
    assert results.facets["authors"]["J.K. Rowling"] == results.total
    assert min(results.facets["rating"]) >= 4.4 and max(results.facets["year"]) == 2007


def test_publications_index_with_no_options():
    index = indexer.build(SHARED / "data/pure/publications.jsonl.gz")
    kinds = [index.fields[name] for name in ("authors", "keywords", "year", "published")]
    assert kinds == ["label", "label", "number", "date"]
    [hit] = index.search("sindy surrogates", 1, ranker="tfidf-fields")
    assert "SINDy" in hit.title and set(hit.field_scores) == {"title", "keywords", "text"}


@needs_docs
def test_a_documentation_folder_links_to_sections():
    [hit] = indexer.build(PYTHON_DOCS).search("os.path.join", 1)
    assert hit.url.endswith("/library/os.path.html#os.path.join")


def test_inputs_that_once_went_wrong():
    subprocess.run([sys.executable, SHARED / "checks/reported.py"], check=True)
