"""Bind a query's tree to a snapshot as a program of typed arrays, and run it with collectors."""
