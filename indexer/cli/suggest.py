"""`indexer suggest`"""

import argparse

import indexer
from indexer.cli import common
from indexer.display import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text")
    common.add_index_argument(parser)
    parser.add_argument("-k", type=int, default=8, help="the number of suggestions (default: 8)")


def run(args: argparse.Namespace) -> None:
    for suggestion in indexer.open(args.index).suggest(args.text, args.k):
        print(printable(suggestion))
