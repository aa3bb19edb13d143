"""The manual's examples run, its links lead somewhere, and it covers every command."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import indexer
from indexer.cli import COMMANDS, main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def workplace(demo, tmp_path, monkeypatch):
    for name in "documents", "index":
        shutil.copytree(demo / "data/demo" / name, tmp_path / "data" / name)
    shutil.copytree(demo / "data/shop", tmp_path / "data/shop")
    shutil.copytree(demo / "data/demo", tmp_path / "data/demo")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page):
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": "example"})


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_console_examples_print_what_they_show(page, capsys):
    """A line of the shown output may leave its end out, with "…"."""
    for example in "".join(blocks(page, "console")).split("$ indexer ")[1:]:
        command, *shown = example.splitlines()
        assert main(shlex.split(command, comments=True)) == 0, command
        printed = capsys.readouterr().out
        assert all(line.removesuffix("…").strip() in printed for line in shown), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else []
        anchors = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
        assert not anchor or anchor in anchors, f"{target}#{anchor}"


def test_every_command_ranker_and_page_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in COMMANDS if f"indexer {name}" not in manual] == []
    assert [name for name in indexer.RANKERS if f"`{name}`" not in manual] == []
    assert [p.name for p in PAGES[1:] if f"docs/{p.name}" not in PAGES[0].read_text()] == []
