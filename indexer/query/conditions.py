"""What a document must meet even if it is found by other words than those of the query."""

from indexer.query.tree import And, Bare, Everything, Filtered, Optional, Query, Term, Word


def conditions_of(query: Query) -> And:
    """Everything, and then the query's operators, phrases and filters: all but its bare words."""
    if isinstance(query, Filtered):
        return And((*conditions_of(query.part).parts, Filtered(Everything(), query.filter)))
    if isinstance(query, And):
        firm: list[Query] = [part for part in query.parts if not isinstance(part, (Bare, Optional))]
    else:
        firm = [] if _is_bare(query) else [query]
    return And((Everything(), *firm))


def _is_bare(query: Query) -> bool:
    return isinstance(query, (Bare, Optional)) or (
        isinstance(query, (Word, Term)) and query.field is None
    )
