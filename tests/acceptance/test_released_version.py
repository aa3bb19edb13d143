"""What the last release documented still runs, and what it stored opens whole.

The release is taken from the git history, and installed with the dependencies that it pinned.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from crawling import page

import indexer
from indexer.cli import main

ROOT = Path(__file__).parents[2]
RELEASE = "ed0bd5b"  # 0.1.0
QUERIES = ["whale voyage", '"white whale" OR ghost price:<30', "poetry AND children", "krill"]

WRITE_AN_INDEX = """
import json, sys, indexer

index = indexer.build("data/demo/documents", sys.argv[1])
index.add({"doc_id": "note", "title": "Krill", "text": "Whales eat it."})
index.delete(index.search("hamlet")[0].doc_id)
index.configure(synonyms=[["leviathan", "whale"]])
hits = {q: [hit.doc_id for hit in index.search(q, 100, ranker="bm25")] for q in sys.argv[2:]}
print(json.dumps({"documents": list(index.documents()), "hits": hits}))
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """Its checkout, with its programs in .venv and the data that its `make demo` writes."""
    if subprocess.run(["git", "cat-file", "-e", RELEASE], cwd=ROOT).returncode:
        pytest.skip(f"the git history does not hold {RELEASE}")
    folder = tmp_path_factory.mktemp("release")
    run("git", "archive", "--output", folder / "release.tar", RELEASE, cwd=ROOT)
    shutil.unpack_archive(folder / "release.tar", folder, filter="data")
    uv = [sys.executable, "-m", "uv"]
    run(*uv, "venv", "--python", sys.executable, ".venv", cwd=folder)
    run(*uv, "pip", "install", "--python", ".venv", "-c", "requirements.lock", ".", cwd=folder)
    run(".venv/bin/python", "data/shop/demo.py", cwd=folder)
    return folder


@pytest.fixture
def examples(release, tmp_path, monkeypatch):
    """Yield each page's examples in a language, in a new folder with the release's demo data."""

    def of_each_page(language):
        for doc in [release / "README.md", *sorted(release.glob("docs/*.md"))]:
            if blocks := re.findall(rf"(?ms)^```{language}\n(.*?)^```", doc.read_text()):
                shutil.copytree(release / "data/demo", tmp_path / doc.stem / "data")
                monkeypatch.chdir(tmp_path / doc.stem)
                yield doc.name, "\n".join(blocks)

    return of_each_page


def test_its_python_examples_run(examples):
    ran = []
    for name, source in examples("python"):
        exec(compile(source, name, "exec"), {"__name__": "example"})
        ran.append(name)
    assert len(ran) == 7


def test_its_console_examples_print_what_they_show(examples, capsys):
    """A line of the shown output may leave its end out, with "…"."""
    ran = []
    for _, session in examples("console"):
        for example in session.split("$ indexer ")[1:]:
            command, *shown = example.splitlines()
            assert main(shlex.split(command)) == 0, command
            printed = capsys.readouterr().out
            assert all(line.removesuffix("…").strip() in printed for line in shown), printed
            ran.append(command)
    assert len(ran) == 9


@pytest.mark.parametrize("name", ["segments", "one-file.json"])
def test_its_index_opens_whole(release, tmp_path, name):
    path = tmp_path / name
    theirs = json.loads(run(".venv/bin/python", "-c", WRITE_AN_INDEX, path, *QUERIES, cwd=release))
    index = indexer.open(path)
    assert len(index) == 60
    assert {each["doc_id"]: each for each in index.documents()} == {
        each["doc_id"]: each for each in theirs["documents"]
    }
    for query, doc_ids in theirs["hits"].items():
        found = [hit.doc_id for hit in index.search(query, 100, ranker="bm25")]
        # Not in the same order: a description that repeats the text no longer counts twice.
        assert sorted(found) == sorted(doc_ids) != []
    assert "Moby-Dick" in [hit.title for hit in index.search("leviathan")]
    assert main(["check", f"--index={path}"]) == 0


def test_a_crawl_that_it_began_goes_on_where_it_stopped(release, site, crawler):
    paths = [f"/page-{number}" for number in range(20)]
    site.pages = {path: page(path) for path in paths} | {"/": page("Home", *paths)}
    options = f"-a start={site.url} -s DOWNLOAD_DELAY=0 -s CLOSESPIDER_PAGECOUNT=8".split()
    run(release / ".venv/bin/bookcrawler", "crawl", "site", *options, cwd=crawler.folder)
    assert 0 < len(crawler.documents()) < len(paths)
    crawler.site(site.url)
    assert sorted(site.requested()) == sorted(crawler.documents(site)) == sorted(["/", *paths])
