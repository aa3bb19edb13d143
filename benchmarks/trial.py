"""One trial of one engine, which compare.py runs in a process of its own.

trial.py ENGINE INDEX_FOLDER build CORPUS
trial.py ENGINE INDEX_FOLDER ROW QUERIES.json     prints the microseconds that a query takes
"""

import sys
import time
from pathlib import Path

import orjson
from engines import BATCH_ROWS, ENGINES, Engine


def time_queries(engine: Engine, folder: Path, row: str, workloads: Path) -> float:
    job, queries = engine.jobs(folder)[row], orjson.loads(workloads.read_bytes())[row]

    def microseconds(asked: list[str]) -> float:
        start = time.perf_counter()
        for query in [asked] if row in BATCH_ROWS else asked:
            job(query)
        return (time.perf_counter() - start) / len(asked) * 1e6

    microseconds(queries["warm-up"])
    return microseconds(queries["timed"])


def main(name: str, folder: str, row: str, source: str) -> None:
    if row == "build":
        ENGINES[name].build(Path(source), Path(folder))
    else:
        print(time_queries(ENGINES[name], Path(folder), row, Path(source)))


if __name__ == "__main__":
    main(*sys.argv[1:])
