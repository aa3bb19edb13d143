"""`indexer delete`"""

import argparse

import indexer
from indexer.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("doc_ids", nargs="*", metavar="DOC_ID")
    parser.add_argument("--filter", metavar="QUERY", help="instead of ids, as in 'year:<2000'")
    common.add_index_argument(parser)


def run(args: argparse.Namespace) -> int:
    index = indexer.open(args.index)
    if unknown := [doc_id for doc_id in args.doc_ids if doc_id not in index]:
        common.warn(f"Not in the index: {', '.join(unknown)}. `search --json` shows doc_ids.")
    deleted = index.delete(args.doc_ids or None, filter=args.filter)
    print(f"Deleted {common.count(deleted, 'document')}; the index has {len(index):,}.")
    return 1 if unknown else 0
