"""`indexer compact`"""

import argparse
from pathlib import Path

from indexer.cli import common
from indexer.ingest import compact


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default="data/documents", help="default: %(default)s"
    )
    parser.add_argument(
        "--index",
        metavar="DIR",
        help="read the files as this one does; default: the one beside them",
    )


def run(args: argparse.Namespace) -> None:
    done = compact(args.folder, args.index)
    for path in done.busy_files:
        common.warn(f"{path} was left alone: a crawl is writing to it.")
    print(
        f"Kept {common.count(done.documents, 'document')} and removed "
        f"{common.count(done.lines_removed, 'line')}: "
        f"{done.bytes_before / 1e6:,.1f} MB is now {done.bytes_after / 1e6:,.1f} MB."
    )
