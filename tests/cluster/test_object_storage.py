import gzip
import os
import shutil

import pytest
from source_files import write
from versioned import assert_same_index, jsonl

import indexer
from indexer.errors import SourceError
from indexer.ingest import ReadOptions, RemotePath, find_files, read_file

FILES = {
    "a.jsonl": jsonl(1, 500),
    "a/b c.jsonl.gz": gzip.compress(jsonl(2, 100)),
    "c.csv": b"id,title,text\nd1,Whale,A table of whales\n",
    "trec": b"<DOC><DOCNO>t1</DOCNO><TEXT>A whale</TEXT></DOC>",
    ".hidden.jsonl": jsonl(3, 10),
}


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        write(tmp_path / "documents" / name, content)
    return tmp_path / "documents"


@pytest.fixture
def url(bucket):
    for name, content in {"": b"", **FILES}.items():
        bucket.put_object(Key=f"documents/{name}", Body=content)
    return f"s3://{bucket.name}/documents"


def test_only_new_and_changed_objects_are_read(bucket, url, folder, tmp_path, monkeypatch):
    def put(name, content):
        bucket.put_object(Key=f"documents/{name}", Body=content)
        write(folder / name, content)

    def opened_by_a_build():
        opened.clear()
        assert_same_index(indexer.build(url, tmp_path / "index"), indexer.build(folder))
        return opened - {"trec"}  # A name that says nothing is looked into each time.

    opened, usual = set(), RemotePath.open
    monkeypatch.setattr(RemotePath, "open", lambda p, mode: opened.add(p.name) or usual(p, mode))
    assert opened_by_a_build() == {"a.jsonl", "b c.jsonl.gz", "c.csv"}
    assert opened_by_a_build() == set()
    put("z.jsonl", b'{"id": "z", "text": "whale"}')
    assert opened_by_a_build() == {"z.jsonl"}
    put("z.jsonl", b'{"id": "z", "text": "river"}')  # as long, and perhaps in the same second
    assert "z.jsonl" in opened_by_a_build()
    bucket.Object("documents/z.jsonl").delete()
    assert indexer.open(tmp_path / "index").update()
    assert "z" not in indexer.open(tmp_path / "index")


def test_workers_read_from_the_store(url, folder, s3_environment, dask_client, address):
    dask_client.run(lambda: os.environ.update(s3_environment))
    assert_same_index(indexer.build(url, cluster=address), indexer.build(folder))


@pytest.mark.parametrize("tail", ["", "/", "/a.md"])
def test_a_page_has_its_own_url(bucket, tail):
    bucket.put_object(Key="a.md", Body=b"# Whales")
    [hit] = indexer.build(f"s3://{bucket.name}{tail}").search("whale")
    assert hit.url == f"s3://{bucket.name}/a.md"


def test_errors_name_the_object(bucket, url):
    bucket.put_object(Key="documents/bad.jsonl", Body=b'{"id": 1}\nbad\n')
    with pytest.raises(SourceError, match=f"{url}/bad.jsonl:2: "):
        indexer.build(url)
    with pytest.raises(SourceError, match=f"no file or folder at {url}x"):
        indexer.build(f"{url}x")


def test_an_object_that_changes_after_the_listing_is_not_passed_over(bucket, url):
    file = find_files([url], pytest.fail)[1]
    bucket.put_object(Key="documents/a.jsonl", Body=jsonl(9, 600))
    with pytest.raises(SourceError, match="replaced"):
        list(read_file(file, ReadOptions(skip_invalid=True), pytest.fail))
    bucket.Object("documents/a.jsonl").delete()
    with pytest.raises(SourceError, match="no file or folder"):
        list(read_file(file, ReadOptions(skip_invalid=True), pytest.fail))


def test_an_archive(folder, tmp_path):
    pytest.importorskip("fsspec", reason="fsspec is not installed")
    archive = shutil.make_archive(tmp_path / "books", "zip", tmp_path, "documents")
    assert_same_index(indexer.build(f"zip://documents::{archive}"), indexer.build(folder))


@pytest.mark.parametrize(
    "given",
    [
        "memory://key:hunter2@books/documents",
        "memory://key:hun/ter2@books/documents",
        "memory://books/documents?signature=hunter2",
        "https://ann:hunter2@127.0.0.1/",
    ],
)
def test_credentials_in_a_url_are_neither_kept_nor_shown(given, tmp_path):
    with pytest.raises(SourceError, match="environment") as raised:
        indexer.build(given, tmp_path / "index")
    assert "ter2" not in str(raised.value)
    assert not any(b"ter2" in path.read_bytes() for path in tmp_path.glob("index/*"))


def test_an_unknown_scheme_is_named():
    pytest.importorskip("fsspec", reason="fsspec is not installed")
    with pytest.raises(SourceError, match="Protocol not known: pigeon"):
        indexer.build("pigeon://loft")


def test_a_name_with_two_colons_is_no_chain_of_urls(bucket):
    bucket.put_object(Key="perl/File::Find.md", Body=b"# Walk a tree")
    [hit] = indexer.build(f"s3://{bucket.name}/perl").search("tree")
    assert hit.url == f"s3://{bucket.name}/perl/File::Find.md"
