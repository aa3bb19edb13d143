"""`indexer mcp`"""

import argparse

import indexer
from indexer.cli import common
from indexer.errors import require_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_index_argument(parser)


def run(args: argparse.Namespace) -> None:
    require_extra("mcp", "mcp")
    from indexer.mcp import make_server

    make_server(indexer.open(args.index)).run()
