"""The `indexer` command: each subcommand reads its arguments, calls the API and prints."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from indexer.cli.common import warn
from indexer.errors import IndexerError

# A command's module has `add_arguments(parser)` and `run(args)`, and is loaded only to be run.
COMMANDS = {
    "build": "index files and folders, doing only the new work",
    "search": "print the best hits for a query",
    "suggest": "complete the start of a query",
    "analyze": "show each step from text to terms",
    "add": "add or replace documents",
    "delete": "delete documents by doc_id or by a filter",
    "edits": "list what add and delete have done",
    "undo": "take back an add or a delete",
    "merge": "rewrite the index with nothing deleted left in it",
    "compact": "drop superseded versions from a folder of crawled documents",
    "stats": "count documents, terms, fields, segments and bytes",
    "check": "verify the index's checksums and invariants",
    "eval": "measure rankers against relevance judgments",
    "serve": "start the search page and the JSON API",
    "mcp": "let an assistant search the index, over the Model Context Protocol",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    atexit.register(gc.freeze)  # A last collection would take a tenth of a search's time.
    parser = argparse.ArgumentParser(prog="indexer", description="Build and search an index.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(argv or ["--help"])
    try:
        status = args.run(args)
        sys.stdout.flush()
        return int(status or 0)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (IndexerError, OSError) as error:
        warn(str(error))
        return 1
    except KeyboardInterrupt:
        return 130
