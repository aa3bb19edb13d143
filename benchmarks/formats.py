"""How many documents a second are indexed from each kind of source.

    python benchmarks/formats.py [--records N] [--seed N]

A table holds made-up records of about 45 words. A folder holds a fortieth as many files, each of
about 1,000 words. The faster of two builds counts.
"""

import argparse
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import made_up_text
import pandas
import pyarrow
from corpus import Document

import indexer
from indexer.kernels.runtime import use_compiled

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/support"))
from office_maker import DOCUMENTS, WORKBOOKS
from pdf_maker import make_pdf


def tables(records: list[Document], folder: Path) -> dict[str, Any]:
    frame = pandas.DataFrame(records)
    frame.to_json(folder / "table.jsonl", orient="records", lines=True)
    frame.to_json(folder / "table.jsonl.gz", orient="records", lines=True)
    frame.to_json(folder / "table.json", orient="records")
    frame.to_csv(folder / "table.csv", index=False)
    frame.to_parquet(folder / "table.parquet")
    trec = "<DOC>\n<DOCNO>{doc_id}</DOCNO>\n{text}\n</DOC>\n"
    (folder / "table.trec").write_text("".join(map(trec.format_map, records)))
    smart = ".I {0}\n.T\n{title}\n.W\n{text}\n"
    (folder / "table.all").write_text(
        "".join(smart.format(number, **record) for number, record in enumerate(records, 1))
    )
    rows = [list(frame.columns), *frame.to_numpy().tolist()]
    for suffix, make_workbook in WORKBOOKS.items():
        (folder / f"table.{suffix}").write_bytes(make_workbook({"Records": rows}))
    return {path.name: path for path in sorted(folder.glob("table.*"))} | {
        "texts": [record["text"] for record in records],
        "dicts": records,
        "DataFrame": frame,
        "Arrow table": pyarrow.Table.from_pylist(records),
    }


def folders(pages: list[Document], parent: Path) -> dict[str, Path]:
    # Each takes a title and {heading: paragraphs}, and returns a file's contents.
    makers: dict[str, Callable[[str, dict[str, list[str]]], bytes]] = {
        "txt": lambda _, body: ". ".join(body["Text"]).encode(),
        "md": lambda title, body: "\n\n".join([f"# {title}", *body["Text"]]).encode(),
        "html": lambda title, body: "<p>".join([f"<title>{title}</title>", *body["Text"]]).encode(),
        "pdf": lambda _, body: make_pdf(".\n".join(body["Text"])),
        **DOCUMENTS,
    }
    for suffix, make_file in makers.items():
        (parent / suffix).mkdir()
        for page in pages:
            contents = make_file(page["title"], {"Text": page["text"].split(". ")})
            (parent / suffix / f"{page['doc_id']}.{suffix}").write_bytes(contents)
    return {f"*.{suffix}": parent / suffix for suffix in makers}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--records", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    use_compiled(True)
    records = list(made_up_text.documents(args.records, seed=args.seed))
    pages = list(made_up_text.documents(args.records // 40, 1000, seed=args.seed))
    with tempfile.TemporaryDirectory() as scratch:
        for documents, write in (records, tables), (pages, folders):
            for name, source in write(documents, Path(scratch)).items():
                trials = timeit.repeat(
                    partial(indexer.build, source), "gc.enable()", repeat=2, number=1
                )
                print(f"{name:16}{len(documents) / min(trials):10,.0f}", flush=True)


if __name__ == "__main__":
    main()
