"""`indexer merge`"""

import argparse

import indexer
from indexer.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_index_argument(parser)


def run(args: argparse.Namespace) -> None:
    index = indexer.open(args.index)
    index.merge()
    segments = common.count(index.stats().segments, "segment")
    print(f"{common.count(len(index), 'document')} in {segments}.")
