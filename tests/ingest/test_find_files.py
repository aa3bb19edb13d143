import subprocess
import sys

import pytest
from pdf_maker import make_pdf
from source_files import read_path, write

import indexer
from indexer.errors import SourceError
from indexer.ingest import find_files


def found(folder, *names):
    for name in names:
        write(folder / name, "")
    files = find_files([folder], pytest.fail)
    return [file.path.relative_to(folder.resolve()).as_posix() for file in files]


def test_name_order_and_what_is_passed_over(tmp_path):
    assert found(
        tmp_path,
        *("b.txt", "a/z.md", "c.jsonl.gz", ".hidden.txt", ".git/x.txt", "logo.png", "old.html.gz"),
        *("index/index.lock", "index/index.json", "one.lock", "one.json", "one.3.edits"),
        *("saved.html", "saved_files/ad.html", "node_modules/x/README.md"),
    ) == ["a/z.md", "b.txt", "c.jsonl.gz", "saved.html"]


@pytest.mark.parametrize("place", ["index.json", "books.json", "index"])
def test_an_index_among_its_sources_hides_none_of_them(tmp_path, place):
    format = "json" if place.endswith(".json") else None
    indexer.build([], tmp_path / place, format=format).add({"id": 1, "text": "Added"})
    write(tmp_path / "a.txt", "Alpha")
    write(tmp_path / "more/b.txt", "Beta")
    write(tmp_path / "index/c.txt", "Gamma")
    index = indexer.build(tmp_path, tmp_path / place, format=format, report=pytest.fail)
    assert {each["text"] for each in index.documents()} == {"Alpha", "Beta", "Gamma", "Added"}


def test_a_file_url_is_a_path(tmp_path):
    path = write(tmp_path / "a.txt", "x")
    assert find_files([f"file://{path}"], pytest.fail) == find_files([path], pytest.fail)


def test_beir(tmp_path):
    assert found(tmp_path, "corpus.jsonl", "queries.jsonl", "qrels/test.tsv") == ["corpus.jsonl"]


def test_sphinx(tmp_path):
    extras = ("_static/glossary.json", "_sources/os.rst.txt", "genindex-A.html", "objects.inv")
    assert found(tmp_path, "os.html", *extras) == ["os.html"]


def test_a_file_is_listed_once(tmp_path):
    path = write(tmp_path / "a.txt", "x")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert len(find_files([tmp_path, path, tmp_path], pytest.fail)) == 1


def test_a_link_keeps_the_suffix_of_its_own_name(tmp_path):
    (tmp_path / "a.csv").symlink_to(write(tmp_path / "blob", "id,text\n1,x\n"))
    assert read_path(tmp_path / "a.csv") == [{"doc_id": "1", "text": "x"}]


@pytest.mark.parametrize(
    ("path", "step"),
    [("nowhere", "Check the path"), ("", "Check"), ("https://x.org", "make crawl")],
)
def test_a_missing_path_gives_the_next_step(path, step):
    with pytest.raises(SourceError, match=step):
        find_files([path], pytest.fail)


def test_unreadable_files_are_reported_in_a_folder_and_errors_when_named(tmp_path):
    unreadable = {
        "locked.pdf": make_pdf("x", encrypted=True),
        "scan.pdf": make_pdf(""),
        "letter.docx": "PK",
        "settings.json": '{"indent": 2}',
        "moved.html": "<meta http-equiv=refresh content='0;url=new.html'>Redirecting",
    }
    for name, content in unreadable.items():
        with pytest.raises(SourceError, match=name):
            read_path(write(tmp_path / name, content))
    write(tmp_path / "package.json", '{"name": "app", "description": "An app"}')
    (tmp_path / "gone.txt").symlink_to(tmp_path / "nothing")
    write(tmp_path / "good.txt", "Good")
    reports = []
    assert [document["text"] for document in read_path(tmp_path, reports)] == ["Good"]
    named = {report.partition(": ")[0].rpartition("/")[2] for report in reports}
    assert named == {*unreadable, "package.json", "gone.txt"}


def test_the_readers_libraries_load_late():
    code = "import sys, indexer.ingest; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"chardet", "clevercsv", "markdown_it", "pandas", "pypdfium2", "scrapy", "selectolax"}
    assert not heavy & set(loaded.stdout.split())


def test_links_out_of_a_folder_and_environments_are_not_read(tmp_path):
    public, private = tmp_path / "public", tmp_path / "private"
    for name in "a.txt", "env/pyvenv.cfg", "env/README.txt", "conda/conda-meta/x.json":
        write(public / name, name)
    write(public / "lib/site-packages/LICENSE.txt", "Terms")
    (public / "b.txt").symlink_to(write(private / "diary.txt", "Diary"))
    (public / "c.txt").symlink_to("b.txt")
    (public / "more").symlink_to(private)
    (public / "own.txt").symlink_to(write(public / ".blobs/1", "Own"))
    reports = []
    assert [each["text"] for each in read_path(public, reports)] == ["a.txt", "Own"]
    assert len(reports) == 3 and all("leads out" in report for report in reports)
    assert "diary.txt" in {file.path.name for file in find_files([public, private], pytest.fail)}
