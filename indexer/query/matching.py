"""Tighten or loosen what a query only implies."""

from indexer.query.tree import (
    Adjacent,
    And,
    Bare,
    Optional,
    Query,
    Word,
    rewrite,
    walk,
)


def with_all_words(query: Query) -> Query:
    """Words side by side must all be there."""

    def tighten(node: Query) -> Query:
        if isinstance(node, Optional) and isinstance(node.part, And):
            return node.part
        return And(node.parts) if isinstance(node, Bare) else node

    return rewrite(query, tighten)


def relaxations(query: Query) -> list[tuple[Query, str]]:
    """For a query whose quotes made all its parts required: looser ones, each with what it asks.

    An AND or a + that was spelt out still holds, and so does a phrase that stands alone.
    """
    if not any(isinstance(node, Adjacent) for node in walk(query)):
        return []

    def phrases_only(node: Query) -> Query:
        if not isinstance(node, Adjacent):
            return node
        words = tuple(part for part in node.parts if isinstance(part, Word))
        firm = [part for part in node.parts if not isinstance(part, Word)]
        return And((*firm, Optional(Bare(words))))

    def any_part(node: Query) -> Query:
        if isinstance(node, Adjacent):
            return Optional(Bare(node.parts))
        return node

    return [
        (rewrite(query, phrases_only), "what is in quotes"),
        (rewrite(query, any_part), "some of it"),
    ]
