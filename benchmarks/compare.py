"""Time our index beside tantivy, PISA and bm25s, in one run, on the corpus that corpus.py writes.

    python benchmarks/compare.py [--seed N] [--times 4] [--documents N] [--json OUT]

A build is a whole process with two threads. It is run twice, so that kernels are compiled, and the
faster run counts. A query is text in and the top 10 out, on one thread. Each row is timed in a new
process, which first answers queries of the same form with other words. The timed queries are then
asked once each, as a server meets them, and the best of three such processes counts.

    or, and, phrase   two to four words (queries.py)    long     12 words from a document
    tree              +(a b) +c -d                      field    title:a
    filter            "or" within a range               sort     "or", ordered by a number
    facets            "or", with counts by a label      page     "or", with titles and snippets
    default           search(query).to_dict() with every default, beside tantivy's page and count

A ratio above 1 beats the best peer. The geometric mean is over the time of a build and every query
row but `default`, which does more than any peer. "same hits" is the share of tantivy's hits that
we return too: speed counts only on the same answers, so the run fails if it is too low.
"""

import argparse
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean

import corpus
from engines import ALL_ROWS, ENGINES
from queries import Queries, Words, without_stop_words

BUILD_TRIALS, QUERY_TRIALS = 2, 3
FEWEST_DOCUMENTS = 1000
# Tokenizers differ a little, tantivy rounds document lengths, and ties fall either way.
LEAST_SAME_HITS = 0.8
ROWS_WITH_SAME_HITS = ("or", "and", "phrase", "long", "tree", "filter")
OUTSIDE_THE_MEAN = ("build peak, MB", "index, MB", "default, µs")
QUERY_FORMS: dict[str, Callable[[Words], str]] = {
    "and": " AND ".join,
    "phrase": lambda words: f'"{" ".join(words)}"',
    "tree": lambda words: "+({} {}) +{} -{}".format(*words),
    "field": lambda words: f"title:{words[0]}",
    "filter": lambda words: f"+({' '.join(words)}) +words:[20 TO 60]",
}

Table = dict[str, dict[str, float]]  # row, column, figure
Workloads = dict[str, dict[str, list[str]]]  # row, "warm-up" or "timed", queries


def prepare(work: Path, documents: int | None, times: int, seed: int) -> Workloads:
    """Write the corpus and the queries in `work`, for the trials to read."""
    corpus.write(work / "corpus.jsonl", corpus.resized(documents, times))
    queries = Queries([each["text"] for each in corpus.read(work / "corpus.jsonl")], seed)
    timed = {row: list(map(without_stop_words, queries.short)) for row in ALL_ROWS}
    timed["phrase"] = queries.short
    timed["long"] = timed["long-batch"] = queries.long
    timed["tree"] = [words[-4:] for words in queries.long]
    workloads = {}
    for row, word_lists in timed.items():
        form = QUERY_FORMS.get(row, " ".join)
        workloads[row] = {
            "warm-up": list(map(form, queries.warm_up_for(word_lists))),
            "timed": list(map(form, word_lists)),
        }
    (work / "queries.json").write_text(json.dumps(workloads))
    return workloads


def trial(name: str, work: Path, row: str, source: str) -> list[str | Path]:
    script = Path(__file__).with_name("trial.py")
    return [sys.executable, script, name, work / name, row, work / source]


def time_build(name: str, work: Path) -> dict[str, float]:
    trials = []
    for _ in range(BUILD_TRIALS):
        shutil.rmtree(work / name, ignore_errors=True)
        with (work / "build.log").open("w") as log:
            start = time.perf_counter()
            command = trial(name, work, "build", "corpus.jsonl")
            child = subprocess.Popen(command, stdout=log, stderr=log)
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{(work / 'build.log').read_text()}\n{name} failed to build its index.")
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        trials.append((time.perf_counter() - start, peak_bytes))
    seconds, peak_bytes = min(trials)
    size = sum(file.stat().st_size for file in (work / name).rglob("*") if file.is_file())
    return {"build, s": seconds, "build peak, MB": peak_bytes / 1e6, "index, MB": size / 1e6}


def time_row(row: str, names: list[str], work: Path) -> dict[str, float]:
    """The engines take turns, so that all meet the same load on the machine."""
    trials: dict[str, list[float]] = {name: [] for name in names if row in ENGINES[name].rows}
    for name in list(trials) * QUERY_TRIALS:
        printed = subprocess.check_output(trial(name, work, row, "queries.json"))
        trials[name].append(float(printed.splitlines()[-1]))
    return {name: min(microseconds) for name, microseconds in trials.items()}


def ratio(row: str, figures: dict[str, float]) -> float:
    # Only tantivy stores what we store, so it alone is the peer for memory and size.
    peers = ["tantivy"] if row.endswith("MB") else figures.keys() - {"ours"}
    return min(figures[name] for name in peers) / figures["ours"]


def same_hits(queries: list[str], work: Path) -> float:
    our_page, their_page = (ENGINES[name].jobs(work / name)["page"] for name in ("ours", "tantivy"))
    shared = total = 0
    for query in queries:
        theirs = {doc_id for doc_id, *_ in their_page(query)}
        shared += sum(doc_id in theirs for doc_id, *_ in our_page(query))
        total += len(theirs)
    return shared / total


def measure(work: Path, names: list[str], rows: list[str], workloads: Workloads) -> Table:
    table: Table = {}
    for name in names:
        print(f"Building with {name}", file=sys.stderr)
        for row, figure in time_build(name, work).items():
            table.setdefault(row, {})[name] = figure
    for row in rows:
        print(f"Timing {row}", file=sys.stderr)
        table[f"{row}, µs"] = time_row(row, names, work)
    for row, figures in table.items():
        figures["ratio"] = ratio(row, figures)
    for row in set(rows).intersection(ROWS_WITH_SAME_HITS):
        table[f"{row}, µs"]["same hits"] = same_hits(workloads[row]["timed"], work)
    ratios = [figures["ratio"] for row, figures in table.items() if row not in OUTSIDE_THE_MEAN]
    return table | {"geometric mean": {"ratio": geometric_mean(ratios)}}


def show(table: Table, columns: list[str]) -> None:
    print(" " * 16 + "".join(f"{column:>11}" for column in columns))
    for row, figures in table.items():
        cells = (f"{figures[column]:,.2f}" if column in figures else "" for column in columns)
        print(f"{row:16}" + "".join(f"{cell:>11}" for cell in cells))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--seed", type=int, default=0, help="of the queries")
    parser.add_argument("--times", type=int, default=1, help="index this many copies")
    parser.add_argument("--documents", type=int, help="index only this many")
    parser.add_argument("--rows", nargs="+", choices=ALL_ROWS, default=ALL_ROWS, metavar="ROW")
    parser.add_argument("--without", nargs="+", choices=["pisa", "bm25s"], default=[])
    parser.add_argument("--json", type=Path, metavar="OUT", help="also write the table there")
    args = parser.parse_args()
    if args.documents is not None and args.documents < FEWEST_DOCUMENTS:
        parser.error(f"it takes {FEWEST_DOCUMENTS} documents to draw the queries from")
    if not find_spec("tantivy"):
        parser.error('tantivy is missing. Run `make bench`, or pip install ".[bench]"')
    return args


def main() -> None:
    args = parse_arguments()
    wanted = [name for name in ENGINES if name not in args.without]
    names = [name for name in wanted if find_spec(ENGINES[name].module)]
    with tempfile.TemporaryDirectory() as scratch:
        # A child's peak memory starts at its parent's, so this process must stay small.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other:
            work = Path(scratch)
            workloads = other.submit(prepare, work, args.documents, args.times, args.seed).result()
        table = measure(work, names, args.rows, workloads)
    show(table, [*names, "ratio", "same hits"])
    for name in sorted(set(wanted) - set(names)):
        print(f"{name} is not installed and was left out, so the ratios may flatter us.")
    if args.json:
        args.json.write_text(json.dumps(table, indent=1))
    if any(figures.get("same hits", 1) < LEAST_SAME_HITS for figures in table.values()):
        sys.exit("Too few of the hits are the same as tantivy's: the figures do not count.")


if __name__ == "__main__":
    main()
