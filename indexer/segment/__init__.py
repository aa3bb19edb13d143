"""One immutable inverted index, with its stored documents and columns."""

from indexer.segment.builder import SegmentBuilder
from indexer.segment.reader import Segment

__all__ = ["Segment", "SegmentBuilder"]
