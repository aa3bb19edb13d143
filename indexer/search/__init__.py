"""A search from end to end: read the query, rewrite it, run it, refine it, and give results."""
