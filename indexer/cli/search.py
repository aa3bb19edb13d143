"""`indexer search`"""

import argparse
import os
import sys
import textwrap

import indexer
from indexer.cli import common
from indexer.display import marked, printable

BOLD, DIM, MARK, PLAIN = "\x1b[1m", "\x1b[2m", "\x1b[1;33m", "\x1b[0m"
FACET_VALUES = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("query", nargs="*", help="put -- before one that starts with a dash")
    common.add_index_argument(parser)
    add("-k", type=int, default=10, help="the number of hits (default: 10)")
    add("--offset", type=int, default=0, help="hits to pass over first")
    add("--filter", metavar="QUERY", help="what every hit must match, as in 'price:<10'")
    add("--sort", metavar="FIELD", help="--sort=-price descends")
    add("--facet", action="append", metavar="FIELD", help="count its values; may be repeated")
    add("--like", metavar="DOC_ID", help="instead of a query: documents like this one")
    add("--passages", action="store_true", help="print the best passages in full, not hits")
    add("--explain", action="store_true", help="take each score apart")
    add("--json", action="store_true", help="print one JSON object")
    add(
        "--match", choices=("any", "all", "best"), default="any", help="which words a hit must have"
    )
    add("--strict", action="store_true", help="refuse broken syntax")
    add("--no-syntax", action="store_true", help="read the query as plain words")
    add("--no-correct", action="store_true", help="leave its spelling alone")
    add("--rewrite", action="store_true", help="let the configured language model reword it")
    common.add_ranker_arguments(parser)


def run(args: argparse.Namespace) -> None:
    index = indexer.open(args.index)
    options = {
        "offset": args.offset,
        "filter": args.filter,
        "sort": args.sort,
        "facets": args.facet,
    }
    query = " ".join(args.query)
    reading = {
        "ranker": common.chosen_ranker(args, index),
        "correct": not args.no_correct,
        "syntax": not args.no_syntax,
        "strict": args.strict,
        "match": args.match,
        "rewrite": args.rewrite,
    }
    if args.passages:
        if args.like or args.explain:
            raise indexer.OptionError("--passages goes with neither --like nor --explain.")
        _show_passages(query, index.passages(query, args.k, **reading, **options), args)
        return
    if args.like:
        results = index.similar(args.like, args.k, **options)
    else:
        results = index.search(query, args.k, **reading, **options)
    if not args.json:
        _show(results, args.explain)
        return
    answer = results.to_dict()
    for shown, hit in zip(answer["hits"], results, strict=True) if args.explain else ():
        shown["explanation"] = hit.explain().to_dict()
    common.print_json(answer)


def _show_passages(query: str, passages: list[indexer.Passage], args: argparse.Namespace) -> None:
    if args.json:
        common.print_json({"query": query, "passages": [each.to_dict() for each in passages]})
        return
    print(printable(f"{common.count(len(passages), 'passage')} for {query}"))
    for rank, passage in enumerate(passages, args.offset + 1):
        names = dict.fromkeys(filter(None, (passage.title or passage.doc_id, passage.heading)))
        print(f"\n{rank:3}. {passage.score:.3f}  {printable(' › '.join(names))}")
        for line in filter(None, (passage.url, *passage.text.splitlines())):
            print(f"     {printable(line)}")


def _show(results: indexer.Results, explain: bool) -> None:
    styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    bold, dim, plain = (BOLD, DIM, PLAIN) if styled else ("", "", "")
    marks = (MARK, PLAIN) if styled else ("**", "**")
    if results.notice:
        common.warn(results.notice)
    searched = results.completed or results.corrected or results.rewritten
    instead = f" (instead of {results.query})" if searched else ""
    print(
        printable(
            f"{common.count(results.total, 'result')} for {searched or results.query}{instead}"
        )
    )
    if results.suggestion:
        print(printable(f"Did you mean: {results.suggestion}"))
    if results.excluded:
        print(printable(f"Left out: {', '.join(results.excluded)}"))
    if explain:
        print(printable(f"Understood as: {results.understood}"))
    for hit in results:
        print(f"\n{hit.rank:3}. {hit.score:.3f}  {bold}{printable(hit.title or hit.doc_id)}{plain}")
        if hit.url:
            print(f"     {dim}{printable(hit.url)}{plain}")
        if hit.snippet:
            print(f"     {marked(printable(hit.snippet), hit.highlights, *marks)}")
        elif fields := hit.to_dict()["fields"]:  # such as a table's row with no text
            row = ", ".join(f"{name}: {value}" for name, value in fields.items())
            print(f"     {printable(textwrap.shorten(row, 200, placeholder=' …'))}")
        if explain:
            print(textwrap.indent(str(hit.explain()), " " * 7))
    for field, counts in results.facets.items():
        shown = ", ".join(f"{value} ({n:,})" for value, n in list(counts.items())[:FACET_VALUES])
        print("\n" + printable(f"{field}: {shown}{', …' if len(counts) > FACET_VALUES else ''}"))
