"""`indexer edits`"""

import argparse

import indexer
from indexer.cli import common
from indexer.display import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_index_argument(parser)


def run(args: argparse.Namespace) -> None:
    edits = indexer.open(args.index).edits()
    for edit in edits:
        what = "deleted" if edit.deleted else "added  "
        about = edit.source or edit.document.get("title") or ""
        print(printable(f"{edit.at[:19]}Z  {what}  {edit.doc_id}  {about}").rstrip())
    if not edits:
        common.warn("There are no edits: the index holds just what its sources do.")
