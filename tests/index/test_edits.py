"""What `add` and `delete` did: how long it stands, how it is undone, and what it leaves on disk."""

import os
import time

import pytest
from source_files import write

import indexer
from indexer.cli import main


def texts(index):
    return {document["doc_id"]: document["text"] for document in index.documents()}


def journal(path):
    return b"".join(file.read_bytes() for file in path.glob("*.edits"))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "{}"), ("a.csv", "text\n{}\n"), ("a.jsonl", '{{"id": 1, "text": "{}"}}\n')],
)
@pytest.mark.parametrize("rebuild", [False, True])
def test_an_added_file_that_becomes_a_source_speaks_for_itself(tmp_path, name, content, rebuild):
    notes = write(tmp_path / "notes" / name, content.format("bee")).parent
    write(notes / "gone.txt", "moth")
    indexer.build([], tmp_path / "index").add(notes)
    write(notes / name, content.format("a wasp"))
    (notes / "gone.txt").unlink()
    index = indexer.build(notes, tmp_path / "index", rebuild=rebuild)
    assert list(texts(index).values()) == ["a wasp"] and not index.edits()
    assert index.changes.removed >= 1 and b"bee" not in journal(index.path)


@pytest.mark.parametrize("on_disk", [False, True])
def test_a_correction_stands_until_its_source_says_something_new(tmp_path, on_disk):
    def crawl(day, text):
        time.sleep(0.012)
        line = f'{{"doc_id": "1", "text": "{text}", "fetched_at": "2024-01-0{day}T00:00:00Z"}}\n'
        return write(tmp_path / f"documents/{day}.jsonl", line).parent

    index = indexer.build(crawl(2, "tpyo"), tmp_path / "index" if on_disk else None)
    crawl(3, "tpyo, seen only later")
    index.add({"doc_id": "1", "text": "typo"})
    for day, text in (4, "tpyo, seen only later"), (1, "older"):
        crawl(day, text)
        index.update(rebuild=day == 1)
        assert texts(index) == {"1": "typo"}
    crawl(5, "rewritten")
    index.update()
    assert (texts(index), index.changes) == ({"1": "rewritten"}, indexer.Changes(changed=1))


@pytest.mark.parametrize("on_disk", [False, True])
def test_edits_of_records_can_be_undone_until_a_merge(tmp_path, on_disk):
    records = [{"doc_id": "1", "text": "ant"}, {"doc_id": "2", "text": "bee"}]
    index = indexer.build(records, tmp_path if on_disk else None)
    index.add([{"doc_id": "1", "text": "cow"}, {"doc_id": "3", "text": "elk"}])
    index.delete("2")
    assert [(edit.doc_id, edit.deleted) for edit in index.copy().edits()] == [
        ("1", False),
        ("3", False),
        ("2", True),
    ]
    assert index.undo(index.edits(), report=pytest.fail) == 3
    assert texts(index) == {"1": "ant", "2": "bee"} and not index.edits()
    index.delete("2")
    index.merge()
    reports = []
    assert index.undo("2", report=reports.append) == 1 and "'2'" in reports[0]


def test_records_that_are_given_again_win_only_if_they_have_changed(tmp_path):
    records = [{"doc_id": "1", "text": "ant"}, {"doc_id": "2", "text": "bee"}]
    indexer.build(records, tmp_path).add([each | {"text": "fixed"} for each in records])
    records[1]["text"] = "wasp"
    assert texts(indexer.build(records, tmp_path)) == {"1": "fixed", "2": "wasp"}


def test_the_journal_keeps_no_deleted_text_and_does_not_grow_without_end(tmp_path):
    index = indexer.build([], tmp_path)
    for turn in range(40):
        index.add({"doc_id": "long", "text": f"{turn} " + "x" * 100_000})
    assert len(journal(tmp_path)) < 1_500_000
    index.add({"doc_id": "long", "text": "narwhal"})
    index.merge()
    assert len(journal(tmp_path)) < 200
    index.delete("long")
    assert b"narwhal" not in journal(tmp_path) and indexer.check(tmp_path)


def test_records_that_share_a_url_can_be_added_one_by_one():
    index = indexer.build([])
    for text in "cat", "dog", "cat", "dog":
        index.add({"url": "https://a.example/x", "text": text})
    assert sorted(texts(index).values()) == ["cat", "dog"]


def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "data/documents/a.csv", "id,text\n1,ant\n2,bee\n")
    note = write(tmp_path / "note.txt", "Krill")
    for command in "build", "delete 1", "add note.txt", "edits":
        assert main(command.split()) == 0
    built, *_, deleted, added = capsys.readouterr().out.splitlines()
    assert "2 added, 0 changed, 0 removed" in built
    assert deleted.endswith("deleted  1") and added.endswith(os.fspath(note))
    assert main(["undo", "1", "2"]) == 1 and len(indexer.open()) == 3
    assert main(["undo", "--all"]) == 0 and texts(indexer.open()) == {"1": "ant", "2": "bee"}
