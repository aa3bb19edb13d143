"""The query language: text to a tree, and rewrites from tree to tree."""
