"""The Boolean model."""

from dataclasses import dataclass

from indexer.scoring.ranker import Clause, Ranker, Statistics


@dataclass(frozen=True)
class Boolean(Ranker):
    """The matching set, unranked: every score is 0, so hits come in doc_id order."""

    name = "boolean"
    reads_operators = True

    def clauses(self, query: Statistics) -> list[Clause]:
        return []
