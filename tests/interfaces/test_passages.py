"""Passages in Python, on the command line, and through the MCP SDK's own client."""

import asyncio
import json
import sys

import pytest
from mcp import Client, StdioServerParameters

import indexer
from indexer.cli import main

FILLER = "Nothing of note is said in this sentence. " * 100
MANUAL = f"Intro\n{FILLER}\nBackups\nRestore a backup with care.\n{FILLER * 5}Test each backup."
DOCUMENTS = [
    {
        "doc_id": "manual",
        "title": "Manual",
        "url": "https://example.org/manual",
        "text": MANUAL,
        "sections": [{"start": MANUAL.index("Backups"), "heading": "Backups", "anchor": "backups"}],
    },
    {"doc_id": "hidden", "title": "Restore backup", "text": "restore backup", "noarchive": True},
    {"doc_id": "row", "title": "Tape drive", "maker": "Acme", "year": 1999},
]


@pytest.fixture
def index(tmp_path):
    return indexer.build(DOCUMENTS, tmp_path)


def test_the_best_passages_across_documents(index):
    first, second = passages = index.passages("restore backup")
    assert (first.url, first.heading) == ("https://example.org/manual#backups", "Backups")
    assert "Restore a backup" in first.text and second.text.endswith("Test each backup.")
    assert all(each.text in MANUAL and len(each.text.split()) < 400 for each in passages)
    assert first.score > second.score > 0
    assert index.passages("restore backup", 1) == [first]
    assert index.passages("restore backup", 1, offset=1) == [second]
    assert [each.text for each in index.passages("tape")] == ["Acme"]
    assert index.passages("manual")[0].text.startswith("Intro")
    assert index.passages("backup", 0) == index.passages("backup", filter="year:1999") == []


def test_on_the_command_line(index, capsys):
    command = ["search", "restore backup", "--passages", f"--index={index.path}"]
    assert main(command) == 0 and "Manual › Backups" in capsys.readouterr().out
    assert main([*command, "--json"]) == 0
    expected = [each.to_dict() for each in index.passages("restore backup")]
    assert json.loads(capsys.readouterr().out)["passages"] == expected


def test_an_assistant_searches_and_reads(index):
    arguments = ["-m", "indexer", "mcp", "--index", str(index.path)]

    async def converse():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:

            async def call(tool, **given):
                return (await client.call_tool(tool, given)).structured_content

            tools = (await client.list_tools()).tools
            assert [tool.annotations.read_only_hint for tool in tools] == [True, True]
            found = await call("search_passages", query="How do I restore a backup?", k=1)
            assert found["passages"][0]["url"] == "https://example.org/manual#backups"
            page = await call("read_document", doc_id="manual")
            rest = await call("read_document", doc_id="manual", start=page["next_start"])
            assert (page["text"] + rest["text"], rest["next_start"]) == (MANUAL, None)
            assert (await call("read_document", doc_id="hidden"))["text"] == ""
            failed = await client.call_tool("read_document", {"doc_id": "new"})
            assert failed.is_error and "no document" in failed.content[0].text
            index.add({"doc_id": "new", "text": "Just in."})
            assert (await call("read_document", doc_id="new"))["text"] == "Just in."

    asyncio.run(converse())
