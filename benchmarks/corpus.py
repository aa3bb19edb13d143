"""Write the benchmarks' corpus: a document for each entry of GCIDE, WordNet and FOLDOC.

    python benchmarks/corpus.py [--dictd FOLDER]

compare.py and serving.py do this by themselves when the corpus is missing. The dictionaries come
from Debian's dict-gcide, dict-wn and dict-foldoc packages, which apt-get downloads without root.
Where there is no apt, unpack them yourself, and give the folder that holds their .index and
.dict.dz files. Each document also has a number (`words`) and a label (`shelf`) to filter, sort and
count by.
"""

import argparse
import gzip
import hashlib
import re
import string
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

CORPUS = Path(__file__).resolve().parents[1] / "data/bench/corpus.jsonl"
DICTIONARIES = ("gcide", "wn", "foldoc")
BASE_64 = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
LONG_WORD = re.compile(r"[a-z]{8,}")
SHELVES = 40

Document = dict[str, Any]


def read(path: Path) -> Iterator[Document]:
    with path.open("rb") as lines:
        yield from map(orjson.loads, lines)


def write(path: Path, documents: Iterable[Document]) -> None:
    """The file appears only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    with unfinished.open("wb") as file:
        file.writelines(orjson.dumps(document) + b"\n" for document in documents)
    unfinished.replace(path)


def create(dictd: Path | None = None) -> None:
    """Write the corpus from the dictionaries in `dictd`, or else download them."""
    print(f"Writing {CORPUS}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        dictd = dictd or _download(Path(scratch))
        write(CORPUS, (entry for name in DICTIONARIES for entry in _entries(dictd, name)))


def resized(count: int | None = None, times: int = 1) -> Iterator[Document]:
    """`count` documents from all over the corpus, or all of them, `times` over.

    Every second copy respells its long words, so that the vocabulary grows as well.
    """
    if not CORPUS.exists():
        create()
    step = max(1, CORPUS.read_bytes().count(b"\n") // count) if count else 1
    for copy in range(times):
        for entry in islice(read(CORPUS), 0, count and count * step, step):
            url, text = entry["url"] + (f"?copy={copy}" if copy else ""), entry["text"]
            if copy % 2:
                text = LONG_WORD.sub(string.ascii_lowercase[copy // 2 % 26] + r"\g<0>", text)
            yield _document(url, entry["title"], text)


def _document(url: str, title: str, text: str) -> Document:
    doc_id = hashlib.sha1(url.encode()).hexdigest()[:12]
    return {
        "doc_id": doc_id,
        "url": url,
        "title": title,
        "text": text,
        "words": len(text.split()),
        "shelf": f"shelf{int(doc_id, 16) % SHELVES}",
    }


def _download(folder: Path) -> Path:
    """Unpack the packages in `folder`, and return the folder of their dictionaries."""
    packages = [f"dict-{name}" for name in DICTIONARIES]
    try:
        subprocess.run(["apt-get", "-qq", "download", *packages], cwd=folder, check=True)
    except (FileNotFoundError, subprocess.CalledProcessError):
        sys.exit(
            f"apt-get could not download {', '.join(packages)}. Run `sudo apt-get update` first, "
            "or unpack them yourself and run `python benchmarks/corpus.py --dictd FOLDER`."
        )
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)
    return folder / "usr/share/dictd"


def _entries(dictd: Path, name: str) -> Iterator[Document]:
    """A line of the index gives a headword, and its entry's offset and size in base 64."""
    body = gzip.decompress((dictd / f"{name}.dict.dz").read_bytes())
    seen = set()
    for line in (dictd / f"{name}.index").read_text("utf-8").splitlines():
        headword, *numbers = line.split("\t")
        offset, size = map(_from_base_64, numbers[:2])
        # Headwords may share an entry. Those that start with 00 describe the dictionary itself.
        if offset not in seen and not headword.startswith("00"):
            seen.add(offset)
            words = body[offset : offset + size].decode("utf-8", "replace").split()
            yield _document(f"https://example.org/{name}/{offset}", headword, " ".join(words))


def _from_base_64(digits: str) -> int:
    return sum(BASE_64.index(digit) * 64**place for place, digit in enumerate(reversed(digits)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--dictd", type=Path, metavar="FOLDER")
    create(parser.parse_args().dictd)


if __name__ == "__main__":
    main()
