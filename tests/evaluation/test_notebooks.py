"""The notebooks run from top to bottom: on a real crawl of the demo shop, and on another site's."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import indexer
from indexer.cli import main

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
PLOTS = {"1-crawl": 4, "2-search": 1, "3-evaluation": 3, "4-your-ranker": 0}
DEMO_LINE = 'DATA = Path("../data/demo")'
HOSTILE = "<script>alert(1)</script> $\\nope{$"


@pytest.fixture
def project(tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    shutil.copytree(ROOT / "data/shop", tmp_path / "data/shop")
    return tmp_path


def crawl_the_shop(project):
    script = (
        "import subprocess, sys; from shop import serving\n"
        "with serving() as url: sys.exit(subprocess.call([*sys.argv[1:], '-a', f'start={url}']))"
    )
    crawler = Path(sys.executable).with_name("bookcrawler")
    settings = ("-s", f"DATA_DIR={project / 'data/demo'}", "-s", "DOWNLOAD_DELAY=0")
    subprocess.run(
        [sys.executable, "-c", script, crawler, "crawl", "books", *settings],
        cwd=project / "data/shop",
        env=os.environ | {"no_proxy": "127.0.0.1"},
        check=True,
        timeout=120,
    )
    indexer.build(project / "data/demo/documents", project / "data/demo/index")


def execute(path, project, data_line):
    """The text and HTML of all the outputs."""
    notebook = nbformat.read(path, as_version=4)
    [setup] = [cell for cell in notebook.cells if DEMO_LINE in cell.source]
    setup.source = setup.source.replace(DEMO_LINE, data_line)
    if path.stem == "2-search":  # Type into the live box.
        typing = "box.value = second\nassert f'for <b>{second}</b>' in hits.value"
        notebook.cells.append(nbformat.v4.new_code_cell(typing))
    folder = {"metadata": {"path": project / "notebooks"}}
    NotebookClient(notebook, timeout=120, resources=folder).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.get("data", {}) for output in outputs]
    assert sum("image/png" in each for each in shown) == PLOTS[path.stem]
    assert not [output.text for output in outputs if "Warning" in output.get("text", "")]
    return "".join(each.get("text/html", "") for each in shown)


def test_notebooks_are_committed_without_outputs():
    assert [path.stem for path in NOTEBOOKS] == list(PLOTS)
    for path in NOTEBOOKS:
        assert not any(cell.get("outputs") for cell in nbformat.read(path, as_version=4).cells)


def test_the_demo_runs_in_the_notebooks_and_under_make_eval(project, capsys, monkeypatch):
    crawl_the_shop(project)
    crawl, search, lab, own = (execute(path, project, DEMO_LINE) for path in NOTEBOOKS)
    assert "rejected by the crawler" in crawl
    assert "<mark>children</mark>" in search
    assert "model-labelled" in lab and "not in the index" not in lab
    assert "Pivoted+rm3" in own

    monkeypatch.chdir(project)
    [command] = re.findall(
        r"indexer (eval --index data/demo[^;]*)", (ROOT / "Makefile").read_text()
    )
    assert main([*command.split(), "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["queries"] == 30
    assert all(row["nDCG@10 (linear)"] > 0.6 for row in answer["means"])
    assert "model-labelled" in answer["notes"][0]


def test_one_changed_line_runs_them_on_a_site_with_no_prices_or_judgments(project):
    subjects = ["valve", "pump", "boiler", "filter", "gasket", "sensor"]
    pages = [
        {
            "url": f"https://example.org/{verb}/{subject}",
            "title": f"{HOSTILE} {verb} the {subject}",
            "text": f"How to {verb} a {subject}. " * (1 + at)
            + f"See {subjects[at - 1]}. {HOSTILE}",
            "headings": [verb],
        }
        for verb in ("install", "repair")
        for at, subject in enumerate(subjects)
    ]
    indexer.build(pages, project / "data/index")
    shown = [execute(path, project, 'DATA = Path("../data")') for path in NOTEBOOKS]
    assert all("&lt;" in each and "<script>" not in each for each in shown)
    assert "lexical proxy" in shown[2]
