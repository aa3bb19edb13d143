"""Sources that move, empty or clash cost no documents, and bring none back."""

import os
import shutil
from pathlib import Path

import pytest
from source_files import write

import indexer
from indexer.cli import main
from indexer.web.common.live import LiveIndex
from indexer.web.common.paths import public_url


def texts(index):
    return {document["doc_id"]: document["text"] for document in index.documents()}


def pages(folder, count):
    for number in range(count):
        write(folder / f"{number}.txt", f"{folder.name} page{number}")
    return folder


def quiet(message):
    pass


@pytest.mark.parametrize("place", ["data/index", "books.json"])
@pytest.mark.parametrize("root", ["papers", "."])
@pytest.mark.parametrize("go", [shutil.move, shutil.copytree])
def test_a_project_works_where_it_is(tmp_path, go, root, place):
    old, new, shared = tmp_path / "old", tmp_path / "work/new", pages(tmp_path / "shared", 1)
    pages(old / "papers", 3)
    index = indexer.build([old / root, shared], old / place)
    index.add(write(old / ".notes/note.txt", "note"))
    index.delete(index.search("papers AND page0")[0])
    before = texts(index)
    new.parent.mkdir()
    go(old, new)
    write(new / "papers/3.txt", "only here")
    live = LiveIndex(new / place)
    live.catch_up()
    live.change(lambda index: index.add(new / ".notes"))
    assert live.index.sources == [str(new / root), str(shared)]
    assert texts(live.index) == before | {live.index.search("here")[0].doc_id: "only here"}
    moved = live.index.search("page1")[0].fields
    assert (moved["url"], public_url(moved)) == (str(new / "papers/1.txt"), "1.txt")


@pytest.mark.parametrize("root", ["papers", "."])
def test_an_index_that_moves_alone_keeps_its_sources(tmp_path, root):
    old, elsewhere = pages(tmp_path / "old/papers", 2).parent, pages(tmp_path / "elsewhere", 1)
    before = texts(indexer.build(old / root, old / "index"))
    index = indexer.open(shutil.move(old / "index", elsewhere))
    assert not index.update() and texts(index) == before


def test_a_renamed_source_keeps_its_ids_and_leaves_its_name_free(tmp_path):
    index = indexer.build(pages(tmp_path / "inbox", 3), tmp_path / "index")
    index.delete(index.search("page0")[0])
    (tmp_path / "inbox").rename(archive := tmp_path / "archive")
    assert texts(indexer.build(archive, index.path)) == texts(index)
    fresh = write(tmp_path / "inbox/0.txt", "another").parent
    assert len(indexer.build([archive, fresh], index.path, rebuild=True)) == 3


def test_another_folder_is_not_taken_for_a_move(tmp_path):
    for site in "ab":
        write(pages(tmp_path / site, 3) / "LICENSE.txt", "Terms")
    index = indexer.build(tmp_path / "a", tmp_path / "index")
    index.delete(index.search("page0")[0])
    assert texts(indexer.build(tmp_path / "b", index.path)) == texts(indexer.build(tmp_path / "b"))


@pytest.mark.parametrize("format", ["segments", "json"])
def test_what_format_1_deleted_stays_deleted_in_a_project_that_has_moved(tmp_path, format):
    """It was made in /tmp/library: "typo" and "narwhal" were added, and then the documents with
    "zebra", "dog", "cow", "gnat" and "narwhal" deleted. "ant" and "bee" had been overwritten."""
    project = shutil.copytree(Path(__file__).with_name("formats") / "1/project", tmp_path / "here")
    before = texts(indexer.open(project / format))
    assert sorted(before.values()) == ["Whales\nInternational krill", "elk", "typo"]
    assert not any(b"narwhal" in file.read_bytes() for file in (project / format).glob("*.edits"))
    for rebuild in False, True:
        options = {"format": format, "rebuild": rebuild, "report": quiet}
        index = indexer.build(project / "papers", project / format, **options)
        assert texts(index) == before | {"a.csv:1": "ant", "a.csv:2": "bee"}


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_files_that_each_number_their_records_from_1_keep_them_all(tmp_path, suffix):
    def numbered(name, *words):
        form = "{},{}\n" if suffix == "csv" else '{{"id": {}, "text": "{}"}}\n'
        rows = "".join(form.format(*row) for row in enumerate(words, 1))
        return write(tmp_path / f"{name}.{suffix}", "id,text\n" * (suffix == "csv") + rows)

    reports, files = [], [numbered("n", "cow"), numbered("o", "ant", "bee")]
    index = indexer.build(files, tmp_path / "index", report=reports.append)
    expected = {"1": "ant", "2": "bee", f"n.{suffix}:1": "cow"}
    assert texts(index) == expected and len(reports) == 1
    assert texts(indexer.build(files, columns={"doc_id": "id"}, report=quiet))["1"] == "ant"
    index.delete("1")
    del expected["1"]
    index.add(numbered("x/n", "elk", "fox"), report=quiet)
    expected |= {f"n.{suffix}~2:1": "elk", f"n.{suffix}~2:2": "fox"}
    assert texts(index) == expected
    numbered("a", "gnu", "hen")
    expected |= {f"a.{suffix}:1": "gnu", f"a.{suffix}:2": "hen"}
    for rebuild in False, True:
        assert texts(indexer.build(tmp_path, index.path, rebuild=rebuild, report=quiet)) == expected


def test_a_file_that_clashes_with_an_added_one_is_kept_too(tmp_path):
    indexer.build([], tmp_path / "index").add(write(tmp_path / "b.csv", "id,text\n1,bee\n"))
    source = write(tmp_path / "a.csv", "id,text\n1,ant\n")
    assert texts(indexer.build(source, tmp_path / "index")) == {"1": "bee", "a.csv:1": "ant"}


def test_chunks_of_a_page_in_two_files_are_all_kept(tmp_path):
    for name in "ab":
        write(tmp_path / f"{name}.jsonl", f'{{"url": "https://a.example/x", "text": "{name}"}}\n')
    assert sorted(texts(indexer.build(tmp_path, report=quiet)).values()) == ["a", "b"]


@pytest.mark.parametrize("rebuild", [False, True])
@pytest.mark.parametrize(("count", "left"), [(3, 0), (30, 5)])
def test_a_removal_waits_until_it_has_persisted(tmp_path, count, left, rebuild):
    sources = [pages(tmp_path / "disk", count), pages(tmp_path / "own", 40)]
    index = indexer.build(sources, tmp_path / "index")
    for number in range(left, count):
        (tmp_path / f"disk/{number}.txt").unlink()
    for _ in range(2):
        with pytest.raises(indexer.RemovalError, match=r"no longer in .*disk.*--confirm"):
            index.update(rebuild=rebuild)
    assert len(indexer.open(index.path)) == count + 40
    os.utime(index.path / "index.held", (0, 0))
    index.update(rebuild=rebuild)
    assert index.changes == indexer.Changes(removed=count - left)
    (tmp_path / "own/0.txt").unlink()
    assert index.update() and len(index) == left + 39 and not list(index.path.glob("*.held"))


def test_the_only_copy_of_documents_goes_only_when_that_is_confirmed(tmp_path, capsys):
    path, other = tmp_path / "index", pages(tmp_path / "other", 30)
    indexer.build(({"text": f"record {number}"} for number in range(1000)), path)
    with pytest.raises(indexer.RemovalError):
        indexer.build([], path)
    command = ["build", str(other), "--index", str(path)]
    assert main(command) == 1 and len(indexer.open(path)) == 1000
    assert main([*command, "--confirm"]) == 0
    assert "30 added, 0 changed, 1,000 removed" in capsys.readouterr().out
    third = pages(tmp_path / "third", 25)
    assert len(indexer.build(third, path)) == 25  # The others can be read again.
    shutil.rmtree(third)
    with pytest.raises(indexer.RemovalError, match="files that are gone"):
        indexer.build(other, path)


def test_pages_that_a_crawl_has_withdrawn_go_at_once(tmp_path):
    def crawl(name, rest):
        lines = (f'{{"doc_id": "{number}", {rest}}}\n' for number in range(50))
        return write(tmp_path / "documents" / name, "".join(lines)).parent

    index = indexer.build(crawl("1.jsonl", '"text": "page"'), tmp_path / "index")
    indexer.ingest.compact(crawl("2.jsonl", '"deleted": true'))
    assert index.update() and index.changes == indexer.Changes(removed=50)


@pytest.mark.parametrize(
    ("tags", "options", "expected"),
    [
        (["de", "de-AT", None], {}, "german"),
        (["pt-BR"], {"stop_words": False}, "portuguese"),
        (["de"], {"analyzer": "english"}, "english"),
        (["de", "de", "en"], {}, "english"),
        (["de", None, None], {}, "english"),
        (["ja", ["de"]], {}, "english"),
    ],
)
def test_a_first_build_takes_the_language_that_is_declared(tmp_path, tags, options, expected):
    records = [{"doc_id": n, "text": "Häusern", "language": tag} for n, tag in enumerate(tags)]
    reports = []
    index = indexer.build(records, tmp_path, report=reports.append, **options)
    assert (index.analyzer.name, len(reports)) == (expected, expected != "english")
    assert bool(index.analyzer.stop_words) == ("stop_words" not in options)
    assert bool(index.search("Haus", ranker="bm25", correct=False)) == (expected == "german")
    french = [{"text": "maisons", "language": "fr"}]
    assert indexer.build(french, tmp_path).analyzer.name == expected


def test_numbered_files_that_are_added_together_and_then_again(tmp_path):
    index = indexer.build([], tmp_path / "index")
    for ending in "", "s":
        for word in "ant", "bee", "cow":
            write(tmp_path / f"tables/{word}.csv", f"id,text\n1,{word}{ending}\n")
        index.add(tmp_path / "tables", report=quiet)
    assert texts(index) == {"1": "ants", "bee.csv:1": "bees", "cow.csv:1": "cows"}
