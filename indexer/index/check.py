"""Verify every byte of an index, and the invariants that the kernels rely on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from indexer.errors import DamagedIndexError
from indexer.index import commit as commits
from indexer.kernels.postings import OFFSET_EVERY
from indexer.segment import Segment
from indexer.storage.arrays import ArrayFile, Ints, starts_of
from indexer.storage.folder import Folder
from indexer.storage.journal import Journal


@dataclass(frozen=True, slots=True)
class CheckReport:
    """What a check found. It is true if there are no problems."""

    problems: tuple[str, ...]

    def __bool__(self) -> bool:
        return not self.problems


def check(folder: Folder) -> CheckReport:
    while True:
        stamp = folder.stamp()
        problems = tuple(_damage(folder)) or tuple(_broken_invariants(commits.load(folder)))
        if not problems or folder.stamp() == stamp:  # Else a writer cleared the files meanwhile.
            return CheckReport(problems)


def _damage(folder: Folder) -> Iterator[str]:
    """A message for each file that does not match its checksums."""
    try:
        manifest = folder.read_manifest()
    except DamagedIndexError as error:
        yield str(error)
        return
    for entry in commits.file_entries(manifest):
        try:
            ArrayFile.map(folder.path, entry).verify_all()
        except DamagedIndexError as error:
            yield str(error)
    try:
        Journal(**manifest["journal"]).read(folder)
    except DamagedIndexError as error:
        yield str(error)


def _broken_invariants(commit: commits.Commit) -> Iterator[str]:
    ids: list[str] = []
    for part in commit.parts:
        ids += compress(part.segment.ids.all(), (~part.superseded).tolist())
        for invariant, holds in _invariants(part.segment):
            if not holds:
                yield f"In {part.segment.file.entry.name} it does not hold that {invariant}."
    if len(set(ids)) < len(ids):
        yield "A doc_id has more than one current version."


def _invariants(segment: Segment) -> Iterator[tuple[str, bool]]:
    """Each invariant in words, and whether it holds."""
    terms = segment.terms.strings().all()
    yield "terms are sorted and distinct", terms == sorted(set(terms))
    yield "each row is stored", sum(1 for _ in segment.stored.lines()) == segment.num_rows

    list_starts = segment.arrays["list_starts"].astype(np.int64)
    doc_nums, term_freqs, _ = segment.unpack(0, len(list_starts) - 1)
    position_starts = starts_of(term_freqs)
    yield "lists cover the postings", list_starts[-1] == len(segment.postings)
    yield "doc_nums are in range", doc_nums.max(initial=0) < segment.num_rows
    yield "doc_nums ascend in each list", _ascend(doc_nums, list_starts)
    yield "term frequencies are positive", bool(term_freqs.all())
    yield "each occurrence has a position", position_starts[-1] == len(segment.positions)
    yield "positions ascend in each posting", _ascend(segment.positions, position_starts, ties=True)
    offsets, expected = segment.arrays["position_offsets"][:-1], position_starts[:-1:OFFSET_EVERY]
    yield "offsets point at positions", np.array_equal(offsets, expected)


def _ascend(values: Ints, starts: Ints, ties: bool = False) -> bool:
    """Whether the values ascend within each of the runs that begin at `starts`."""
    falls = values[1:] < values[:-1] if ties else values[1:] <= values[:-1]
    falls[starts[(starts > 0) & (starts < len(values))] - 1] = False
    return not falls.any()
