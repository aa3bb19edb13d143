"""`indexer build`"""

import argparse
import time
from pathlib import Path

import indexer
from indexer.api.building import exists
from indexer.api.sources import Paths
from indexer.cli import common
from indexer.display import printable
from indexer.index.commit import FORMATS
from indexer.ingest import read_text
from indexer.values import number_of

CRAWL = "data/documents"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help=f"default: the index's own, or for a new index {CRAWL}",
    )
    common.add_index_argument(parser)
    add("--rebuild", action="store_true", help="read every source again")
    add("--confirm", action="store_true", help="go through with a removal that was held back")
    add("--format", choices=FORMATS, help="json: one readable file")
    add("--cluster", metavar="ADDRESS", help="build the segments on this Dask scheduler's workers")
    common.add_reading_arguments(parser)
    add = parser.add_argument_group("settings, which the index keeps").add_argument
    add(
        "--analyzer",
        metavar="NAME",
        help="english (default), another language, plain, porter, lemma",
    )
    add("--stop-words", metavar="FILE", help="a file of stop words, or 'none', or 'usual'")
    add(
        "--field",
        type=common.pair,
        action="append",
        metavar="NAME=KIND:WEIGHT",
        help="as in isbn=label, title=3",
    )
    add("--synonyms", metavar="FILE", help="a group on each line, or 'wordnet', or 'none'")
    add("--popularity", metavar="FIELD", help="a number field to favour documents by, or 'none'")
    add("--semantic", action=argparse.BooleanOptionalAction, help="also match by meaning")
    add("--model", metavar="NAME", help="the embedding model, on the hub or in a folder")


def run(args: argparse.Namespace) -> None:
    start = time.perf_counter()
    index = indexer.build(
        Paths(args.sources) or (None if exists(args.index) else CRAWL),
        args.index,
        analyzer=args.analyzer,
        stop_words=_stop_words(args.stop_words),
        fields=args.field and {name: _field(value) for name, value in args.field},
        semantic=args.model or args.semantic,
        synonyms=[] if args.synonyms == "none" else args.synonyms,
        popularity=args.popularity != "none" and args.popularity,
        format=args.format,
        rebuild=args.rebuild,
        confirm=args.confirm,
        cluster=args.cluster,
        report=common.warn,
        **common.reading_options(args),
    )
    seconds = time.perf_counter() - start
    documents = common.count(len(index), "document")
    print(f"{documents} in {printable(args.index)} ({index.changes}; {seconds:.1f} s)")
    for line in index.changes.passed_over.lines():
        print(printable(line))


def _stop_words(given: str | None) -> bool | list[str] | None:
    if given is None:
        return None
    if given in ("none", "usual"):
        return given == "usual"
    lines = read_text(Path(given)).replace(",", " ").splitlines()
    return [word for line in lines for word in line.partition("#")[0].split()]


def _field(declaration: str) -> indexer.Field:
    """From KIND, WEIGHT or KIND:WEIGHT. A bad one is passed on, for `Field` to refuse."""
    kind, _, weight = declaration.partition(":")
    if number_of(kind) is not None:
        kind, weight = "", kind
    number = number_of(weight)
    return indexer.Field(kind or None, (weight or None) if number is None else number)  # type: ignore[arg-type]
