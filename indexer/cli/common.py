"""Arguments and output that several commands share."""

import argparse
import json
import sys
from typing import Any

import indexer
from indexer.api.building import DEFAULT_PATH
from indexer.display import printable


def warn(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def print_json(value: object) -> None:
    """Print JSON in ASCII, so that no control character reaches a terminal."""
    print(json.dumps(value).replace("\x7f", "\\u007f"))


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def weight(text: str) -> tuple[str, float]:
    name, value = pair(text)
    return name, float(value)


def add_index_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--index", default=DEFAULT_PATH, metavar="DIR", help="default: %(default)s")


def add_ranker_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--ranker", metavar="NAME", help=f"{', '.join(indexer.RANKERS)}, dense, or NAME+rm3")
    add("--k1", type=float, help="how soon a term's repeats stop counting")
    add("--b", type=float, help="how much length counts against a document, 0 to 1")
    add("--idf", choices=("smooth", "plain"), help="of the tfidf ranker")
    add("--weight", type=weight, action="append", metavar="FIELD=W", help="may be repeated")


def chosen_ranker(args: argparse.Namespace, index: indexer.Index) -> indexer.Ranker:
    weights = args.weight and dict(args.weight)
    ranker = args.ranker or index.ranker
    return indexer.make_ranker(ranker, k1=args.k1, b=args.b, idf=args.idf, weights=weights)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the sources").add_argument
    add("--skip-invalid", action="store_true", help="report a bad record and go on")
    add("--column", type=pair, action="append", metavar="OURS=THEIRS", help="as in text=Synopsis")
    add("--encoding", metavar="NAME", help="such as cp1252")
    add("--date-order", choices=("dmy", "mdy"), help="how to read 01/02/2024 in a table")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark in a table")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    names = ("skip_invalid", "encoding", "date_order", "decimal")
    return {"columns": dict(args.column or ()), **{name: getattr(args, name) for name in names}}
