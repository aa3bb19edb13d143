"""A kill or a full disk leaves the last commit whole, and no litter that the next run keeps."""

import json
import os
import random
import subprocess
import sys
import time

import pytest

import indexer

# Forks a writer for each line that it is sent, so that no kill has to wait for imports.
WRITERS = """
import os, sys, indexer, indexer.ingest.formats.jsonl, filelock
source, path = sys.argv[1:]
for line in sys.stdin:
    if pid := os.fork():
        print(pid, flush=True)
        sys.stdin.readline()
        os.kill(pid, 9)
        os.wait()
        print("dead", flush=True)
        continue
    try:
        for turn in range(100):
            index = indexer.build(source, path, rebuild=turn % 3 == int(line) % 3)
            index.add({"doc_id": f"edit{n}", "text": f"edit{int(line)}x{turn}"} for n in range(3))
    finally:
        os._exit(1)
"""


def append_round(source, number):
    """Each round replaces the same twenty documents."""
    with source.open("a") as file:
        file.writelines(
            json.dumps({"doc_id": str(n), "text": f"round{number}"}) + "\n" for n in range(20)
        )


def assert_whole(path):
    assert indexer.check(path).problems == ()
    index = indexer.open(path)
    texts = [document["text"] for document in index.documents()]
    assert sorted(map(texts.count, set(texts))) == [3, 20]
    return index


def assert_tidy(path):
    manifest = (path / "index.json").read_text()
    others = sorted(file.suffix for file in path.iterdir() if file.name not in manifest)
    assert others == [".edits", ".json", ".lock"]
    [journal] = path.glob("*.edits")
    assert journal.stat().st_size == json.loads(manifest)["journal"]["size"]


@pytest.fixture
def built(tmp_path):
    source, path = tmp_path / "source.jsonl", tmp_path / "index"
    append_round(source, "first")
    indexer.build(source, path).add({"doc_id": f"edit{n}", "text": "edit"} for n in range(3))
    return source, path


def test_a_hundred_kills(built):
    (source, path), chance, generations, littered = built, random.Random(0), set(), 0
    command = [sys.executable, "-c", WRITERS, source, path]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, bufsize=1, env=environment, **pipes) as writers:
        for number in range(100):
            append_round(source, number)
            print(number, file=writers.stdin)
            writers.stdout.readline()
            time.sleep(chance.uniform(0, 0.08))
            print(file=writers.stdin)
            assert writers.stdout.readline() == "dead\n"
            generations.add(assert_whole(path).generation)
            manifest = (path / "index.json").read_text()
            if sum(file.name not in manifest for file in path.iterdir()) > 3:
                littered += 1
                indexer.build(source, path)
                assert_tidy(path)
    assert len(generations) > 3 and littered, "the kills did not fall while the index was written"
    assert indexer.build(source, path).search("round99").total == 20
    assert_tidy(path)


@pytest.mark.parametrize("room", [0, 100, 1000, 2500])
def test_a_full_disk(built, room):
    """A limit on file size fails a write part of the way through, as a full disk does."""
    source, path = built
    append_round(source, "second")
    limited = (
        "import resource, sys; from indexer.cli import main;"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room})); sys.exit(main())"
    )
    command = [sys.executable, "-B", "-c", limited, "build", source, "--index", path, "--rebuild"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "last commit is unharmed" in done.stderr
    assert assert_whole(path).search("roundfirst").total == 20
    assert_tidy(path)
