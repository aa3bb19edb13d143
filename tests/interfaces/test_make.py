"""The make targets, from a real crawl of the practice shop on."""

import json
import shutil

import pytest


def test_plain_make_lists_the_targets(demo, make):
    listed = [line.split()[1] for line in make(demo).splitlines()]
    assert {"demo", "test", "crawl", "index", "search", "serve", "notebook", "bench"} <= set(listed)


def test_the_demo_crawls_indexes_and_searches(demo, make):
    printed = (demo / "demo.txt").read_text()
    assert all(part in printed for part in ("60 documents", "Moby-Dick", "Try next"))
    assert "Moby-Dick" in make(demo, "search", "Q=whale", "RANKER=tfidf", "K=1")
    assert sorted(path.name for path in (demo / "data").iterdir()) == ["demo", "shop"]


@pytest.mark.parametrize(
    "query",
    [
        "$(shell touch pwned) $$(touch pwned) ${HOME}",
        '`touch pwned`; it\'s "a" (b) \\ #c %d',
        "-whale --help",
        "a=b *",
    ],
)
def test_a_query_arrives_intact(demo, make, query):
    first_line = make(demo, "search", f"Q={query}").splitlines()[0]
    assert first_line.endswith((f"for {query}", f"(instead of {query})"))
    assert not (demo / "pwned").exists()


def test_a_delay_reaches_the_crawler(project, make):
    printed = make(project, "crawl", "URL=http://127.0.0.1:1/", "DELAY=soon", check=False)
    assert "DOWNLOAD_DELAY takes a number such as 0.5, not 'soon'" in printed


def test_a_failed_install_gives_the_next_step_and_is_tried_again(project, make):
    pip = project / ".venv/bin/pip"
    pip.unlink()
    pip.symlink_to(shutil.which("false"))
    assert "remove .venv" in make(project, "serve", check=False)
    assert not (project / ".venv/.has-web").exists()


def test_the_half_line_of_a_killed_crawl_does_not_stop_a_build(project, make):
    [path] = (project / "data/demo/documents").iterdir()
    path.write_bytes(path.read_bytes()[:-50])
    printed = make(project, "index")
    assert "was killed" in printed
    assert "59 documents" in printed


def test_the_json_format_gives_the_same_results(project, make):
    before = make(project, "search", "Q=poetry children")
    make(project, "index", "FORMAT=json")
    assert "whale" in json.loads((project / "data/demo/index/index.json").read_text())["postings"]
    assert make(project, "search", "Q=poetry children") == before


def test_the_users_own_data_and_the_demo_stay_apart(project, make):
    (project / "my notes").mkdir()
    (project / "my notes/krill.txt").write_text("Krill feed the whale.")
    make(project, "index", "SRC=my notes")
    own = (project / "data/index/index.json").read_bytes()
    assert "DATA_DIR=data/demo" in make(project, "demo")
    assert (project / "data/index/index.json").read_bytes() == own
    assert make(project, "search", "Q=whale").startswith("1 result ")
    assert "Moby-Dick" in make(project, "search", "Q=whale", "DATA_DIR=data/demo")
    (project / "my notes/squid.txt").write_text("The whale eats squid too.")
    make(project, "index")
    assert make(project, "search", "Q=whale").startswith("2 results ")
