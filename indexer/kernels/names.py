"""Look names up among a segment's titles and headings, by their keys."""

from indexer.kernels import sets
from indexer.kernels.postings import bisect
from indexer.kernels.runtime import Buffer, kernel


@kernel(steps=lambda names, live, keys, *_: 30 * len(keys), brief=True)
def find_names(names: Buffer, live: Buffer, keys: Buffer, found: Buffer) -> None:
    """Set `found` for each key but 0 that a live row has. See `Segment.names`."""
    for number in range(len(keys)):
        key = keys[number]
        at = bisect(names, 0, len(names), key << 31)
        while key and not found[number] and at < len(names) and names[at] >> 31 == key:
            found[number] = sets.has(live, (names[at] & 0x7FFFFFFF) >> 1)
            at += 1
