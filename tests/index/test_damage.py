"""A damaged index gives a clear error: never a crash, never a wrong answer."""

import json
import random
import shutil
from pathlib import Path

import oracle
import pytest
from indexes import ids, ranking

import indexer
from indexer.index import check
from indexer.storage import arrays
from indexer.storage.manifest import FORMAT_VERSION

FORMATS = Path(__file__).with_name("formats")


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK", 256)  # so that parts are verified one by one
    lines = map(json.dumps, oracle.random_corpus(random.Random(0), 150))
    (tmp_path / "source.jsonl").write_text("\n".join(lines))
    index = indexer.build(tmp_path / "source.jsonl", tmp_path / "index")
    index.add({"doc_id": "added", "text": "ant bee"})
    index.delete(index.search("yak")[0].doc_id)
    return index.path


def answers(path):
    index = indexer.open(path)
    queries = "ant yak", '"ant bee"', "anvl price:<5", "title:c*"
    return [index.search(query, facets="colour").to_dict() for query in queries]


def test_any_altered_or_missing_byte_is_noticed(path):
    chance, sound = random.Random(1), answers(path)
    assert indexer.check(path)
    for file in sorted(file for file in path.iterdir() if file.suffix != ".lock"):
        data = file.read_bytes()
        places = chance.sample(range(len(data) - 1), min(25, len(data) - 1))
        flipped = [data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :] for at in places]
        for damaged in [*flipped, data[: len(data) // 2], b"", None]:
            file.unlink()
            if damaged is not None:
                file.write_bytes(damaged)
            try:
                assert answers(path) == sound
            except indexer.IndexerError as error:
                assert "index" in str(error)
            if file.suffix != ".json":
                assert file.name in "".join(indexer.check(path).problems)
        file.write_bytes(data)


def test_check_notices_a_broken_invariant(path, monkeypatch):
    segment = indexer.open(path)._snapshot.segments[0]
    assert all(holds for _, holds in check._invariants(segment))
    monkeypatch.setattr(segment, "postings", segment.postings[::-1])
    assert not dict(check._invariants(segment))["doc_nums ascend in each list"]


@pytest.mark.parametrize("victim", ["*.segment", "index.json"])
def test_a_rebuild_mends_the_index_and_keeps_the_edits(path, victim):
    sound, source = answers(path), path.with_name("source.jsonl")
    for file in path.glob(victim):
        file.write_bytes(b"torn")
    with pytest.raises(indexer.DamagedIndexError, match="--rebuild"):
        indexer.build(source, path)
    assert "added" in indexer.build(source, path, rebuild=True)
    assert answers(path) == sound and indexer.check(path)


def test_a_newer_format_says_so_and_is_not_overwritten(path):
    newer = json.loads((path / "index.json").read_text()) | {
        "bookcrawler_index": FORMAT_VERSION + 1
    }
    (path / "index.json").write_text(json.dumps(newer))
    for attempt in indexer.open, lambda path: indexer.build([], path, rebuild=True):
        with pytest.raises(indexer.IndexerError, match="Upgrade bookcrawler"):
            attempt(path)


@pytest.mark.parametrize("version", sorted(path.name for path in FORMATS.glob("[0-9]*")))
@pytest.mark.parametrize("format", ["segments", "json"])
def test_an_index_of_each_format_version_opens_whole(tmp_path, version, format):
    """The fixtures were written by that version, from formats/make.py, and never change."""
    path = shutil.copytree(FORMATS / version / format, tmp_path / "index")
    index = indexer.open(path)
    assert indexer.check(path)
    assert sorted(document["doc_id"] for document in index.documents()) == ["added", "emma", "moby"]
    fresh = indexer.build(list(index.documents()))
    for query in (
        "whale",
        '"white whale"',
        "Moby-Dick",
        "os.path 索引 café",
        "shelf:sea year:<1900",
        "whael",
    ):
        assert ranking(index, query) == ranking(fresh, query) != []
    assert ids(indexer.build([], path).search("whale")) == ["added"]
