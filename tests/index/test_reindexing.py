"""An index whose format, analysis or model is out of date answers as a fresh one does."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import Stemmer
from indexes import ids, ranking

import indexer
from indexer.index import reindexing
from indexer.storage import folder, journal

FORMAT_1 = Path(__file__).with_name("formats") / "1"


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir() if file.suffix != ".lock"}


class OlderSnowball:
    """As in PyStemmer 3.0."""

    def __init__(self, *_):
        pass

    def stemWord(self, word):
        return word.removesuffix("ational")


@pytest.mark.parametrize("format", ["segments", "json"])
def test_another_stemmer_has_the_documents_indexed_again_once(tmp_path, monkeypatch, format):
    documents = [{"doc_id": name, "text": f"international {name}"} for name in "abcdef"]
    with monkeypatch.context() as older:
        older.setattr(Stemmer, "Stemmer", OlderSnowball)
        index = indexer.build(documents, tmp_path, format=format)
        index.delete("a")
        assert "intern" in set(index.vocabulary().term)
    expected = ranking(indexer.build(documents[1:]), "international", correct=False)
    assert ranking(indexer.open(tmp_path), "international", correct=False) == expected != []
    monkeypatch.delattr(reindexing, "_index")
    assert len(indexer.open(tmp_path)) == 5 and indexer.check(tmp_path)


@pytest.mark.parametrize("format", ["segments", "json"])
def test_format_1_opens_in_a_folder_that_cannot_be_written(tmp_path, monkeypatch, format):
    path = shutil.copytree(FORMAT_1 / format, tmp_path / "index")
    before = contents(path)

    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as read_only:
        read_only.setattr(folder, "write_synced", refuse)
        read_only.setattr(journal, "write_synced", refuse)
        index = indexer.open(path)
        assert sorted(ids(index.search("whale"))) == ["added", "moby"]
        assert not index.refresh() and indexer.check(path)
    assert contents(path) == before
    index.delete("moby")
    assert ids(indexer.open(path).search("whale")) == ["added"] and indexer.check(path)


class Model:
    """A text's vector lies along the axis of its length, which a revision shifts."""

    revision, calls = 0, 0

    def __call__(self, texts):
        self.calls += len(texts)
        return np.eye(8)[[(len(text) + self.revision) % 8 for text in texts]]


def test_vectors_are_kept_until_the_model_changes(tmp_path, monkeypatch):
    model = Model()
    documents = [{"doc_id": str(size), "text": "x" * size} for size in range(2, 8)]
    with monkeypatch.context() as older:
        older.setattr(Stemmer, "Stemmer", OlderSnowball)
        indexer.build(documents, tmp_path, semantic=model).delete("2")
    model.calls = 0
    index = indexer.open(tmp_path)
    assert model.calls <= 2 and ids(index.search("owl")) == ["3"]
    model.revision = 1
    assert ids(indexer.open(tmp_path).search("owl")) == ["3"]
    model.calls = 0
    assert indexer.open(tmp_path) and model.calls == 1


def test_a_disk_that_fills_meanwhile_is_left_as_it_was(tmp_path, monkeypatch):
    path = shutil.copytree(FORMAT_1 / "segments", tmp_path / "index")
    before = contents(path)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(folder.Folder, "publish", full)
    assert len(indexer.open(path)) == 3 and contents(path) == before
