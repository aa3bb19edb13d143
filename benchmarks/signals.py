"""Measure what each signal of the `auto` ranker contributes, by leaving it out.

    python benchmarks/signals.py FOLDER_OF_BEIR_SETS SPHINX_HTML_FOLDER BOOKS.jsonl

Columns: mean nDCG@10 over the judged sets; how often a documented name finds its page first,
going by Sphinx's inventory; and how often a book's title finds that title first.
"""

import argparse
import random
import re
import zlib
from contextlib import nullcontext
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import indexer
from indexer.rank import auto

ENTRY = re.compile(r"^(\S+) py:(?:module|class|function|method) \S+ ([^#\s]+)", re.MULTILINE)
STAGES = "coverage proximity sections labels links whole_title typed_forms".split()

# A row's ranker, and the constants of indexer.rank.auto that are changed for it.
VARIANTS: dict[str, tuple[Any, dict[str, Any]]] = {
    "`bm25`": (indexer.BM25(), {}),
    "`auto`": (indexer.Auto(), {}),
    "with BM25's k1 and b": (indexer.Auto(k1=1.2, b=0.75), {}),
    "without light function words": (indexer.Auto(), {"FUNCTION_WORDS": frozenset()}),
    "without burstiness": (indexer.Auto(burstiness=0), {}),
    "without the title's weight": (indexer.Auto(weights={"title": 1}), {}),
    "without the headings' weight": (indexer.Auto(weights={"headings": 1}), {}),
    "without whole forms first": (indexer.Auto(), {"PART_WEIGHT": 1, "WHOLE_FORM_WEIGHT": 0}),
    **{f"`{stage}=0`": (indexer.Auto(**{stage: 0}), {}) for stage in STAGES},
}


def first_is_right(
    index: indexer.Index, pairs: list[tuple[str, str]], ranker: Any, field: str
) -> float:
    """The share of (query, wanted value) pairs whose first hit has that value in `field`."""
    results = index.search_many([query for query, _ in pairs], 1, ranker=ranker, syntax=False)
    found = [hits[0].fields[field].lower() if hits else "" for hits in results]
    right = str.endswith if field == "url" else str.__eq__
    return mean(right(got, wanted.lower()) for got, (_, wanted) in zip(found, pairs, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in "sets", "site", "books":
        parser.add_argument(name, type=Path)
    args, chance = parser.parse_args(), random.Random(0)
    judged = {folder: indexer.build(folder) for folder in sorted(args.sets.iterdir())}
    site, books = indexer.build(args.site), indexer.build(args.books)
    inventory = zlib.decompress(
        (args.site / "objects.inv").read_bytes().split(b"\n", 4)[4]
    ).decode()
    names = chance.sample([(name, f"/{page}") for name, page in ENTRY.findall(inventory)], 1000)
    titles = chance.sample([(book["title"],) * 2 for book in books.documents()], 1000)

    print("| Ranker | Judged sets | Names | Titles |\n|---|---|---|---|")
    for name, (ranker, constants) in VARIANTS.items():
        with patch.multiple(auto, **constants) if constants else nullcontext():
            ndcg = mean(
                indexer.evaluate(
                    index,
                    folder / "queries.jsonl",
                    folder / "qrels/test.tsv",
                    rankers=[ranker],
                    measures=["nDCG@10"],
                ).means.iloc[0, 0]
                for folder, index in judged.items()
            )
            shares = (
                first_is_right(site, names, ranker, "url"),
                first_is_right(books, titles, ranker, "title"),
            )
        print(f"| {name} | {ndcg:.3f} | {shares[0]:.3f} | {shares[1]:.3f} |", flush=True)


if __name__ == "__main__":
    main()
