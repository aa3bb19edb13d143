"""Hold text as a stream of chunk numbers, so that each distinct chunk is analysed only once."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import compress, count
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from indexer.analysis import STOP_MARK, Analyzer, symbols, tokenizer
from indexer.kernels.scan import JOINS, OPENS, PLAIN, SIGN, STARTS, WIDTH_BITS, digest_lines, scan
from indexer.segment.terms import SortedStrings, sort_strings
from indexer.storage.arrays import Bytes, Ints, Mask, Scalar, starts_of

LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8).copy()
LOWER[[byte for byte in range(128) if chr(byte) not in tokenizer.WORD_CHARACTERS]] = 0
ROLES = np.where(LOWER, STARTS, 0).astype(np.uint8)
ROLES[list(symbols.OPERATOR_CHARACTERS.encode())] = SIGN  # so + and # go on with a word, no more
ROLES[list(tokenizer.JOINERS.encode())] |= JOINS
ROLES[[opener.encode()[-1] for opener in symbols.OPENERS]] |= OPENS
ROLES[[byte for byte in range(128) if tokenizer.is_plain(chr(byte))]] |= PLAIN

_SPELLING, _POSITION = itemgetter(0), itemgetter(1)  # of a form
PART, NAME, WHOLE = range(3)  # of "os.path" and "e-mail": os, os.path, email


class ChunkStream:
    """A chunk is what lies between ASCII spaces or punctuation: most often, one word."""

    def __init__(self) -> None:
        self.size = self.pool_size = self._num_chunks = 0
        self._table = np.zeros(2 << 12, np.int64)
        self._pool: Bytes = np.empty(0, np.uint8)
        self._stream: Ints = np.empty(0, np.uint32)
        self._ends: list[Ints] = [np.zeros(1, np.int64)]

    def add(self, text: Bytes, ends: Ints) -> None:
        """Append values that lie end to end in `text`."""
        room = len(text) + len(ends)
        self._pool = _with_room(self._pool, self.pool_size, room)
        self._stream = _with_room(self._stream, self.size, room // 2 + 1)
        out, out_ends = self._stream[self.size :], np.empty(len(ends), np.int64)
        while not self._scan(text, ends, out, out_ends):
            self._grow_table()
        self._ends.append(out_ends + self.size)
        self.size += int(out_ends[-1]) if len(ends) else 0

    def _scan(self, text: Bytes, ends: Ints, out: Ints, out_ends: Ints) -> bool:
        known = (self._table, self._pool, self.pool_size, self._num_chunks)
        pool_size, num_chunks = scan.run(text, ends, LOWER, ROLES, *known, out, out_ends)
        if pool_size >= 0:
            self.pool_size, self._num_chunks = pool_size, num_chunks
        return bool(pool_size >= 0)

    def _grow_table(self) -> None:
        """Scanning the pool itself numbers the known chunks again, in the same order."""
        known = np.frombuffer(self._pool[: self.pool_size].tobytes(), np.uint8)
        out = np.empty(self._num_chunks, np.uint32)
        self._table = np.zeros(4 * len(self._table), np.int64)
        self.pool_size = self._num_chunks = 0
        self._scan(known, np.array([len(known)]), out, np.empty(1, np.int64))

    def finish(self) -> tuple[Bytes, Ints, Ints]:
        """The distinct chunks, a line each; the stream of their numbers; and where each value
        begins in that and the last ends."""
        return self._pool[: self.pool_size], self._stream[: self.size], np.concatenate(self._ends)


def _with_room(array: NDArray[Scalar], used: int, room: int) -> NDArray[Scalar]:
    if used + room <= len(array):
        return array
    larger = np.empty(4 * (used + room), array.dtype)  # Pages never written cost nothing.
    larger[:used] = array[:used]
    return larger


@dataclass(frozen=True, slots=True)
class ChunkAnalysis:
    """The tokens of every chunk: those of chunk c are token_starts[c] to token_starts[c + 1]."""

    terms: SortedStrings
    forms: SortedStrings  # folded and unstemmed
    form_terms: Ints
    token_starts: Ints
    token_forms: Ints
    token_terms: Ints
    token_offsets: Ints  # position within the chunk
    token_is_word: Mask  # as people write it: a part, or a name such as os.path
    widths: Ints  # positions that each chunk takes
    lengths: Ints  # its parts that are not stop words
    odd_widths: Ints  # digest << WIDTH_BITS | width of each chunk whose width is not 1, ascending

    def per_token(self, per_chunk: Ints) -> Ints:
        return np.repeat(per_chunk, np.diff(self.token_starts))


def analyze_chunks(lines: Bytes, analyzer: Analyzer) -> ChunkAnalysis:
    chunks = str(lines.data, "utf-8").split("\n")[:-1]
    # A chunk of ASCII letters and digits is its own folded form. The others need the tokenizer.
    simple = np.fromiter(map(tokenizer.is_plain, chunks), bool, len(chunks))
    forms = list(compress(chunks, simple.tolist()))
    others: dict[str, int] = defaultdict(count().__next__)  # numbers their forms
    numbers: list[int] = []  # for each of their tokens
    offsets: list[int] = []
    runs: list[int] = []  # for each of their words, how many whole forms and how many parts
    shapes: list[int] = []  # for each of them, its number of tokens and its width
    for chunk in compress(chunks, (~simple).tolist()):
        before, width = len(offsets), 0
        for parts, wholes in analyzer.forms(chunk):
            wholes += parts
            numbers += map(others.__getitem__, map(_SPELLING, wholes))
            offsets += map(_POSITION, wholes)
            runs += (len(wholes) - len(parts), len(parts))
            width += len(parts)
        shapes += (len(offsets) - before, width)
    other_forms = np.array(numbers, np.int64)
    whole_roles = np.where(np.fromiter(map(str.isalnum, others), bool, len(others)), WHOLE, NAME)
    is_whole = np.repeat(np.arange(len(runs)) % 2 == 0, np.array(runs, np.int64))

    sizes, widths = np.ones((2, len(chunks)), np.int64)
    sizes[~simple], widths[~simple] = shapes[::2], shapes[1::2]
    from_simple = np.repeat(simple, sizes)
    table = np.full((3, len(from_simple)), [[0], [0], [PART]], np.int32)
    table[0, from_simple] = np.arange(len(forms))
    table[0, ~from_simple], table[1, ~from_simple] = other_forms + len(forms), offsets
    table[2, ~from_simple] = np.where(is_whole, whole_roles[other_forms], PART)
    token_forms, token_offsets, roles = table

    forms += others
    del chunks, others
    terms, form_terms = sort_strings(list(map(analyzer.make_term, forms)))
    sorted_forms, form_numbers = sort_strings(forms)
    del forms
    token_terms, sorted_terms = form_terms[token_forms], np.empty(sorted_forms.size, np.uint32)
    sorted_terms[form_numbers] = form_terms
    counted = terms.first_bytes() != ord(STOP_MARK)
    token_starts = starts_of(sizes)
    digests = np.empty(len(widths), np.int64)
    digest_lines.run(lines, LOWER, ROLES, digests)
    return ChunkAnalysis(
        terms,
        sorted_forms,
        sorted_terms,
        token_starts.astype(np.uint32),
        form_numbers[token_forms],
        token_terms,
        token_offsets.astype(np.uint32),
        roles != WHOLE,
        widths.astype(np.uint32),
        np.diff(starts_of(counted[token_terms] & (roles == PART))[token_starts]).astype(np.uint32),
        np.sort((digests << WIDTH_BITS | widths.clip(max=(1 << WIDTH_BITS) - 1))[widths != 1]),
    )
