"""Check a tree that a program made, as the parser would have one that was typed."""

from indexer.errors import QueryError
from indexer.query import tree
from indexer.query.lexer import MAX_SLOP
from indexer.query.parser import MAX_DEPTH
from indexer.query.tree import Query
from indexer.schema import check_number


def checked(query: object, depth: int = 0) -> Query:
    if not isinstance(query, Query):
        raise QueryError(
            f"A query is a string, or a tree such as Or([Term('wing'), Word('flutter')]), "
            f"not {type(query).__name__}."
        )
    if depth > MAX_DEPTH:
        raise QueryError(f"The query is nested more than {MAX_DEPTH} deep. Simplify it.")
    if isinstance(query, tree.Text | tree.Term):
        if not (isinstance(query.text, str) and isinstance(query.field, str | None)):
            raise QueryError(f"{query!r} needs a string as its text. Give a weight as boost=.")
        check_number(f"The boost of {query.text}", query.boost)
    if isinstance(query, tree.Phrase) and query.slop not in range(MAX_SLOP + 1):
        raise QueryError(f"A phrase's slop is a whole number from 0 to {MAX_SLOP}.")
    if isinstance(query, tree.And | tree.Or) and not isinstance(query.parts, list | tuple):
        raise QueryError(f"{type(query).__name__} takes a list of queries.")
    if isinstance(query, tree.And | tree.Or):
        for part in query.parts:
            checked(part, depth + 1)
    elif isinstance(query, tree.Not | tree.Optional | tree.Filtered):
        for part in query:
            checked(part, depth + 1)
    return query
