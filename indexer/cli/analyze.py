"""`indexer analyze`"""

import argparse

import indexer
from indexer.cli import common
from indexer.display import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+")
    common.add_index_argument(parser)
    parser.add_argument("--analyzer", metavar="NAME", help="default: the index's, else english")


def _analyzer(args: argparse.Namespace) -> indexer.Analyzer:
    if args.analyzer:
        return indexer.Analyzer(args.analyzer)
    try:
        return indexer.open(args.index).analyzer
    except indexer.NoIndexError:
        return indexer.Analyzer()


def run(args: argparse.Namespace) -> None:
    analyzer = _analyzer(args)
    rows = [("position", "token", "folded", "term", "")]
    for token in analyzer.tokens(" ".join(args.text)):
        note = "stop word" if token.stop else "whole form" if token.whole else ""
        rows.append((str(token.position), token.text, token.folded, token.term, note))
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    for row in rows:
        print(printable("".join(map(str.ljust, row, widths)).rstrip()))
