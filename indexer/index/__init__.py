"""Segments as one index: read a commit, or add, delete, merge and make the next."""
