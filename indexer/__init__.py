"""Build an inverted index and rank documents against it."""
