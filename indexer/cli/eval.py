"""`indexer eval`"""

import argparse
import re
from pathlib import Path
from typing import Any

import indexer
from indexer import evaluation
from indexer.cli import common
from indexer.display import printable
from indexer.errors import OptionError
from indexer.evaluation.retrieval import Systems, label
from indexer.evaluation.significance import TESTS
from indexer.evaluation.tabulated import as_text
from indexer.values import number_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    several: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    common.add_index_argument(parser)
    add("--queries", metavar="FILE", help="TREC, SMART, BEIR, CSV or JSON, or one on each line")
    add("--qrels", metavar="FILE", help="the judgments; without them, a lexical proxy is used")
    add("--ranker", "--rankers", metavar="NAME", help="as in bm25 bm25f:b=0.5,title=3", **several)
    add("--run", dest="runs", metavar="FILE", help="score a TREC run from anywhere", **several)
    add("-m", "--measure", "--measures", metavar="NAME", help="as in P@5 nDCG-exp@10", **several)
    add("--depth", type=int, metavar="N", help="hits per query (default: 1000; 10 in a pool)")
    add("--level", type=int, default=1, metavar="N", help="the lowest relevant grade (default: 1)")
    add("--test", choices=TESTS, default="t", help="the paired test (default: t)")
    add("--all-pairs", action="store_true", help="test all pairs, not each against the first")
    add("--per-query", action="store_true", help="also print each query's scores")
    add("--json", action="store_true", help="print one JSON object")
    add("--write-runs", metavar="DIR", help="save each ranker's hits as a TREC run")

    add = parser.add_argument_group("reading and searching").add_argument
    add("--topic-field", metavar="NAME", help="where a query's text is, as in title+desc")
    add("--key", metavar="FIELD", help="the stored field by which the qrels name documents")
    add("--cranfield", action=argparse.BooleanOptionalAction, help="grade 1 is the best, 4 weakest")
    add("--syntax", action="store_true", help="obey operators and quotes in the queries")
    add("--correct", action="store_true", help="put misspelt words right")
    add("--match", choices=("any", "all", "best"), help="which words a hit needs (default: any)")
    add("--cluster", metavar="ADDRESS", help="search on this Dask scheduler's workers")

    group = parser.add_argument_group("instead of comparing rankers")
    add = group.add_mutually_exclusive_group().add_argument
    add("--pool", metavar="FILE", help="write the rankers' best hits to a CSV file, to be judged")
    add("--sweep", action="store_true", help="score a grid of parameters; by default k1 and b")
    add("--fit", action="store_true", help="fit k1, b and field weights, with cross-validation")
    add = group.add_argument
    add("--k1", type=float, nargs="+", help="the values to sweep")
    add("--b", type=float, nargs="+", help="the values to sweep")
    add("--grid", type=common.pair, action="append", metavar="NAME=V,V", help="any other to sweep")
    add("--folds", type=int, default=5, metavar="N", help="of the fit (default: 5)")
    add("--save", action="store_true", help="make the fitted settings the index's default")


def run(args: argparse.Namespace) -> None:
    _check(args)
    measures = ",".join(args.measure) or None
    qrels = None
    if args.qrels:
        qrels = evaluation.read_qrels(args.qrels, args.key, cranfield=args.cranfield)
    scoring = {"depth": args.depth, "level": args.level}
    if not args.queries:
        _show(evaluation.evaluate_runs(args.runs, qrels, measures=measures, **scoring), args)
        return
    index = indexer.open(args.index)
    topics = evaluation.read_topics(args.queries, args.topic_field)
    rankers = [_ranker(each, index) for text in args.ranker for each in _split(text)]
    systems: Systems = [*rankers, *map(evaluation.read_run, args.runs)] or None
    options = {"syntax": args.syntax, "correct": args.correct, "cluster": args.cluster}
    options |= {"match": args.match} if args.match else {}
    if args.pool:
        depth = 10 if args.depth is None else args.depth
        sheet = evaluation.pool(index, topics, systems, qrels=qrels, depth=depth, **options)
        evaluation.write_pool(sheet, args.pool)
        rows = common.count(int(sheet["relevance"].isna().sum()), "row")
        print(f"{rows} to judge in {printable(args.pool)}. Fill in relevance; pass it as --qrels.")
    elif args.sweep or args.fit:
        if len(rankers) > 1:
            raise OptionError("--sweep and --fit take one ranker at a time.")
        options |= scoring | {"measure": (measures or "nDCG@10").split(",")[0]}
        options |= {"ranker": rankers[0]} if rankers else {}
        _tune(index, {"queries": topics, "qrels": qrels, **options}, args)
    else:
        options |= scoring | {"measures": measures}
        _show(evaluation.evaluate(index, topics, qrels, systems, **options), args)


def _check(args: argparse.Namespace) -> None:
    needs_index = args.ranker or args.pool or args.sweep or args.fit
    if not args.queries and (needs_index or not (args.runs and args.qrels)):
        raise OptionError(
            "Give --queries FILE --qrels FILE to evaluate the index, "
            "or --run FILE --qrels FILE to score a run."
        )
    if (args.k1 or args.b or args.grid) and not args.sweep:
        raise OptionError(
            "--k1, --b and --grid go with --sweep. For one setting: --ranker bm25:k1=2"
        )
    if args.save and not args.fit:
        raise OptionError("--save goes with --fit.")
    if args.pool and Path(args.pool).exists():
        raise OptionError(f"{args.pool} exists, and may hold judgments. Name a new file.")


def _split(text: str) -> list[str]:
    """Split at each comma that starts another ranker, and not another parameter of one."""
    return re.split(r",(?![^,:]*=)", text)


def _ranker(text: str, index: indexer.Index) -> indexer.Ranker:
    """From NAME:PARAMETER=VALUE,…, where a field's name stands for its weight."""
    name, _, listed = text.strip().partition(":")
    ranker = index.ranker if name == "default" else indexer.make_ranker(name)
    known = ranker.settings()
    parameters: dict[str, Any] = {}
    for key, _, value in (each.strip().partition("=") for each in listed.split(",") if each):
        if key in index.searched_fields and key not in known:
            weights = parameters.setdefault("weights", dict(known.get("weights") or {}))
            weights[key] = number_of(value)
        else:
            parameters[key] = _value(value)
    return indexer.make_ranker(ranker, **parameters)


def _value(text: str) -> str | float:
    number = number_of(text)
    if number is None:
        return text
    return int(number) if number.is_integer() else number


def _tune(index: indexer.Index, options: dict[str, Any], args: argparse.Namespace) -> None:
    outcome: evaluation.Sweep | evaluation.Fit
    if args.sweep:
        grid = {name: values for name in ("k1", "b") if (values := getattr(args, name))}
        grid |= {name: list(map(_value, text.split(","))) for name, text in args.grid or ()}
        outcome = evaluation.sweep(index, **grid, **options)
    else:
        outcome = evaluation.fit(index, folds=args.folds, **options)
        if args.save:
            index.configure(ranker=outcome.ranker)
            common.warn(f"The index's default ranker is now {label(outcome.ranker)}.")
    if args.json:
        common.print_json(outcome.to_dict())
    else:
        print(outcome)


def _show(outcome: evaluation.Evaluation, args: argparse.Namespace) -> None:
    if args.write_runs:
        folder = Path(args.write_runs)
        folder.mkdir(parents=True, exist_ok=True)
        for name, each in outcome.runs.items():
            each.write(folder / (re.sub(r"[^\w.=-]+", "_", name) + ".run"))
    comparing = {"test": args.test, "all_pairs": args.all_pairs}
    if args.json:
        common.print_json(outcome.to_dict(**comparing))
        return
    each_query = [("Each query", outcome.per_query)] if args.per_query else []
    print(as_text([*each_query, *outcome.sections(**comparing)], outcome.notes))
