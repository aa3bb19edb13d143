"""Count the documents that are in any of some posting lists."""

import numpy as np

from indexer.kernels.clauses import END, REQUIRED, ROW, START, num_postings
from indexer.kernels.postings import doc_of
from indexer.kernels.runtime import Buffer, kernel


@kernel(steps=lambda rows, *_: 2 * num_postings(rows))
def count_any(rows: Buffer, postings: Buffer, shift: int, num_docs: int, allowed: Buffer) -> int:
    """Of the rows marked REQUIRED. allowed: a flag per document, or empty to allow all."""
    seen, count = np.zeros((num_docs >> 5) + 1, np.uint32), 0
    for row in range(0, len(rows), ROW):
        if rows[row + REQUIRED]:
            for posting in postings[int(rows[row + START]) : int(rows[row + END])]:
                doc_num = doc_of(posting, shift)
                if len(allowed) == 0 or allowed[doc_num]:
                    word, bit = seen[doc_num >> 5], 1 << (doc_num & 31)
                    count += (word & bit) == 0
                    seen[doc_num >> 5] = word | bit
    return count
