"""Read sources the way a build does, for tests of the readers."""

import orjson

from indexer.ingest import ReadOptions, find_files, read_file


def documents_of(batches):
    """The documents of some batches, each checked against its line."""
    documents = []
    for batch in batches:
        assert list(map(orjson.loads, batch.lines)) == batch.documents
        assert not any(b"\n" in line for line in batch.lines)
        documents += batch.documents
    return documents


def read_path(path, reports=None, **options):
    """Every document under `path`. Unless `reports` takes them, there must be no reports."""
    messages = [] if reports is None else reports
    documents = []
    for file in find_files([path], messages.append):
        documents += documents_of(read_file(file, ReadOptions(**options), messages.append))
    assert reports is not None or not messages
    return documents


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
