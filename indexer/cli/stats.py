"""`indexer stats`"""

import argparse
from dataclasses import asdict

import indexer
from indexer.cli import common
from indexer.display import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_index_argument(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    stats = indexer.open(args.index).stats()
    if args.json:
        common.print_json(asdict(stats))
        return
    rows = {
        "documents": f"{stats.documents:,}",
        "terms": f"{stats.terms:,}",
        "mean length": f"{stats.mean_length:,.1f}",
        "fields": ", ".join(f"{name} ({kind})" for name, kind in stats.fields.items()),
        "segments": stats.segments,
        "size": f"{stats.size_bytes / 1e6:,.2f} MB",
        "analyzer": stats.analyzer,
        "ranker": stats.ranker,
        "vectors": stats.model or "none",
        "updated": stats.updated_at,
    }
    for name, value in rows.items():
        print(printable(f"{name:13}{value}"))
