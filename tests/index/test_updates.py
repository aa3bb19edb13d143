"""After any history of changes, an index ranks as a fresh build of its live documents."""

import gc
import json
import random
import threading
import weakref
from functools import partial

import oracle
import pytest
from indexes import first_stage, ids, ranking
from oracle import Oracle, assert_same_ranking, spell

import indexer
from indexer.ingest import reading
from indexer.storage import folder

OPTIONS = {"fields": oracle.DECLARED}


def write(path, *documents, mode="w"):
    path.parent.mkdir(exist_ok=True)
    with path.open(mode) as file:
        file.writelines(json.dumps(document) + "\n" for document in documents)


def assert_holds(index, live, chance):
    assert {document["doc_id"]: document for document in index.documents()} == live
    query = "bare", [("word", None, word) for word in chance.sample(oracle.WORDS, 3)]
    name = chance.choice(["auto", "bm25", "bm25f", "tfidf"])
    search = partial(index.search, spell(query), ranker=first_stage(name), correct=False)
    assert_same_ranking(search, Oracle(live.values()).rank(query, name), k=3)


@pytest.mark.parametrize(("seed", "format"), [(0, "segments"), (1, "segments"), (2, "json")])
def test_add_replace_delete_merge_and_reopen(tmp_path, seed, format):
    chance = random.Random(seed)
    live = {document["doc_id"]: document for document in oracle.random_corpus(chance, 30)}
    index = indexer.build(list(live.values()), tmp_path, format=format, **OPTIONS)
    for _ in range(60):
        some = [f"d{number}" for number in chance.choices(range(40), k=chance.randint(1, 6))]
        match chance.choice(["add", "add", "add", "delete", "delete", "merge", "reopen"]):
            case "add":
                documents = [oracle.random_document(chance, doc_id) for doc_id in some]
                assert index.add(documents) == len(some)
                live |= {document["doc_id"]: document for document in documents}
            case "delete":
                assert index.delete(some) == len(live.keys() & some)
                live = {doc_id: document for doc_id, document in live.items() if doc_id not in some}
            case "merge":
                index.merge()
            case "reopen":
                index = indexer.open(tmp_path)
        assert_holds(index, live, chance)
        assert index.stats().segments <= 6
    fresh = indexer.build(list(live.values()), **OPTIONS)
    assert ranking(index, "ant cow yak") == ranking(fresh, "ant cow yak")
    assert indexer.check(tmp_path)


@pytest.mark.parametrize("seed", range(6))
def test_an_index_follows_its_files(tmp_path, seed):
    """Files grow, change and vanish; the same few doc_ids are in many of them. By seed, no
    version has a date, or half do, or all."""
    chance, files, edits = random.Random(seed), {"0.jsonl": []}, {}
    write(tmp_path / "docs/0.jsonl")

    def version():
        doc_id = f"d{chance.randrange(12)}"
        deleted = {"doc_id": doc_id, "deleted": True}
        found = deleted if chance.random() < 0.2 else oracle.random_document(chance, doc_id)
        return found | (
            {"fetched_at": f"2024-01-{chance.randint(1, 9):02}T00:00:00Z"}
            if chance.random() < seed % 3 / 2
            else {}
        )

    for _ in range(40):
        name, new = f"{chance.randint(1, 4)}.jsonl", [version() for _ in range(3)]
        action = chance.choice(["append", "append", "rewrite", "remove"])
        if action == "remove":
            (tmp_path / "docs" / name).unlink(missing_ok=True)
            files.pop(name, None)
        else:
            write(tmp_path / "docs" / name, *new, mode="a" if action == "append" else "w")
            files[name] = (files.get(name, []) if action == "append" else []) + new
        rebuild = chance.random() < 0.1
        index = indexer.build(tmp_path / "docs", tmp_path / "index", rebuild=rebuild, **OPTIONS)
        if chance.random() < 0.1:
            index.add(edit := {"doc_id": version()["doc_id"], "deleted": True})
            edits[edit["doc_id"]] = edit
        latest = {}
        for document in (document for name in sorted(files) for document in files[name]):
            before = latest.get(document["doc_id"], {})
            if document.get("fetched_at", "undated wins") >= before.get("fetched_at", ""):
                latest[document["doc_id"]] = document
        live = {doc_id: d for doc_id, d in (latest | edits).items() if "deleted" not in d}
        assert_holds(index, live, chance)


def test_only_the_new_work_is_done(tmp_path, monkeypatch):
    docs, read, read_file = tmp_path / "docs", [], reading.read_file
    write(docs / "a.jsonl", {"doc_id": "1", "text": "one"})
    (docs / "b.txt").write_text("two")
    build = partial(indexer.build, docs, tmp_path / "index")
    generation, size = build().generation, (docs / "a.jsonl").stat().st_size

    def spy(file, options, report, start, parsing):
        read.append((file.path.name, start))
        return read_file(file, options, report, start, parsing)

    monkeypatch.setattr(reading, "read_file", spy)
    assert build().generation == generation
    (docs / "b.txt").touch()
    write(docs / "a.jsonl", {"doc_id": "3", "text": "three"}, mode="a")
    assert len(build()) == 3
    assert read == [("a.jsonl", size)]
    assert build(analyzer="plain").search("three") and len(read) == 3


def test_a_failed_build_or_add_changes_nothing(tmp_path):
    write(tmp_path / "a.jsonl", {"doc_id": "1", "text": "one"})
    index = indexer.build(tmp_path / "a.jsonl", tmp_path / "index")
    before = {path.name: path.read_bytes() for path in index.path.iterdir()}
    with (tmp_path / "a.jsonl").open("a") as file:
        file.write('{"doc_id": "2", "text": "two"}\n{"doc_id": "3", "text\n')
    for attempt in (
        index.update,
        partial(index.update, rebuild=True),
        partial(index.add, tmp_path / "a.jsonl"),
    ):
        with pytest.raises(indexer.SourceError, match=r"a\.jsonl:3: .*--skip-invalid"):
            attempt()
    assert {path.name: path.read_bytes() for path in index.path.iterdir()} == before
    skipped = []
    assert (
        len(
            indexer.build(
                tmp_path / "a.jsonl", index.path, skip_invalid=True, report=skipped.append
            )
        )
        == 2
    )
    assert len(skipped) == 1


def test_two_files_that_give_the_same_doc_ids_are_pointed_out(tmp_path):
    (tmp_path / "a.csv").write_text("doc_id,text\n1,ant\n2,same\n")
    (tmp_path / "b.csv").write_text("doc_id,text\n1,bee\n2,same\n")
    messages = []
    indexer.build(tmp_path, report=messages.append)
    [message] = messages
    assert "b.csv replaces 1 of the documents in" in message and "such as '1'" in message


def test_an_empty_source_folder_does_not_empty_the_index(tmp_path):
    write(tmp_path / "docs/a.jsonl", {"doc_id": "1", "text": "one"})
    index = indexer.build(tmp_path / "docs", tmp_path / "index")
    (tmp_path / "docs/a.jsonl").unlink()
    with pytest.raises(indexer.SourceError, match="nothing to index"):
        index.update()
    assert len(indexer.open(index.path)) == 1


@pytest.mark.parametrize("name", ["thesis.txt", "index.json"])
def test_a_folder_that_is_not_an_index_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(indexer.IndexerError, match="not an index"):
        indexer.build([{"text": "one"}], tmp_path, rebuild=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "{}")]


def test_a_reader_keeps_its_snapshot_until_it_refreshes(tmp_path):
    writer = indexer.build([{"doc_id": "old", "text": "word"}], tmp_path)
    reader = indexer.open(tmp_path)
    results = reader.search("word")
    writer.add({"doc_id": "new", "text": "word"})
    writer.delete("old")
    writer.merge()
    assert ids(reader.search("word")) == ["old"]
    assert reader.refresh() and not reader.refresh()
    assert (ids(reader.search("word")), results[0].snippet) == (["new"], "word")


def test_old_snapshots_are_freed_without_waiting_for_the_collector():
    index = indexer.build([{"text": "word", "n": 1}], synonyms=[["word", "term"]])
    for ranker in indexer.RANKERS:
        index.search("wrod n:1", ranker=ranker, sort="n", facets="n").to_dict()
        index.search('"word" wo*', ranker=ranker)[0].explain()
    first = weakref.ref(index._snapshot)
    gc.disable()
    try:
        index.add({"text": "another word"})
        assert first() is None
    finally:
        gc.enable()


def test_writers_take_turns_while_readers_go_on(tmp_path):
    indexer.build([{"doc_id": "first", "text": "word"}], tmp_path)

    def add(name):
        index = indexer.open(tmp_path)
        for number in range(8):
            index.add({"doc_id": f"{name}{number}", "text": "word"})

    writers = [threading.Thread(target=add, args=(name,)) for name in "ab"]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        index = indexer.open(tmp_path)
        assert index.search("word").total == len(index)
    assert len(indexer.open(tmp_path)) == 17


def test_a_writer_that_waits_too_long_is_told_why(tmp_path, monkeypatch):
    index = indexer.build([{"text": "word"}], tmp_path)
    monkeypatch.setattr(folder, "LOCK_WAIT_SECONDS", 0.05)
    with folder.Folder(tmp_path).locked(), pytest.raises(indexer.IndexBusyError):
        index.add({"text": "more"})


def test_the_json_format_is_readable_and_ranks_the_same(tmp_path):
    documents = oracle.random_corpus(random.Random(9), 40)
    usual = indexer.build([{"doc_id": "x", "text": "the cats chase cats"}, *documents])
    indexer.build(list(usual.documents()), tmp_path / "shop.json")
    written = json.loads((tmp_path / "shop.json").read_text())
    assert written["postings"]["cat"]["x"] == {"count": 2, "positions": [1, 3]}
    for ranker in indexer.RANKERS:
        for query in "ant cat", '"ant bee"~2', "title:ant price:<5", "anvl":
            opened = indexer.open(tmp_path / "shop.json")
            assert ranking(opened, query, ranker=ranker) == ranking(usual, query, ranker=ranker)


def test_an_empty_index_works(tmp_path):
    for format in "json", "segments":
        indexer.build([], tmp_path, format=format)
        index = indexer.open(tmp_path)
        index.warm_up()
        assert (index.search("a word").total, index.suggest("w"), index.stats().terms) == (0, [], 0)


def test_the_default_ranker_can_be_saved(tmp_path):
    ranker = indexer.BM25F(k1=2, weights={"title": 4})
    indexer.build([{"text": "word"}], tmp_path).configure(ranker=ranker)
    assert indexer.open(tmp_path).ranker == ranker
