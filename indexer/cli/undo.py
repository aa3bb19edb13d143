"""`indexer undo`"""

import argparse

import indexer
from indexer.cli import common
from indexer.errors import OptionError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("doc_ids", nargs="*", metavar="DOC_ID")
    parser.add_argument("--all", action="store_true", help="every edit, uploads included")
    common.add_index_argument(parser)


def run(args: argparse.Namespace) -> int:
    if args.all == bool(args.doc_ids):
        raise OptionError("Give either doc_ids, as `indexer edits` lists them, or --all.")
    index = indexer.open(args.index)
    edited = {edit.doc_id for edit in index.edits()}
    if unknown := [doc_id for doc_id in args.doc_ids if doc_id not in edited]:
        common.warn(f"Not edited: {', '.join(unknown)}. `indexer edits` lists those that are.")
    undone = index.undo(args.doc_ids or edited, report=common.warn)
    print(f"Undid {common.count(undone, 'edit')}; the index has {len(index):,}.")
    return 1 if unknown else 0
