"""`indexer add`"""

import argparse

import indexer
from indexer.api.sources import Paths
from indexer.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE")
    common.add_index_argument(parser)
    common.add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    index = indexer.open(args.index)
    added = index.add(Paths(args.sources), report=common.warn, **common.reading_options(args))
    print(f"Added {common.count(added, 'document')}; the index has {len(index):,}.")
