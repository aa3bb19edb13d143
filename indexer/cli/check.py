"""`indexer check`"""

import argparse

import indexer
from indexer.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_index_argument(parser)


def run(args: argparse.Namespace) -> int:
    report = indexer.check(args.index)
    for problem in report.problems:
        common.warn(problem)
    if report:
        print("The index is sound.")
    return 0 if report else 1
