"""Find the best passages across documents."""

from dataclasses import replace
from itertools import islice

from indexer.errors import OptionError
from indexer.rank import Ranker
from indexer.results.passage import Passage
from indexer.schema import check_count
from indexer.search.details import SearchDetails
from indexer.search.request import Request
from indexer.search.searcher import Searcher


def best_passages(
    searcher: Searcher, request: Request, ranker: str | Ranker | None
) -> list[Passage]:
    """A document's best passage has the document's score, and its others less in proportion."""
    if request.sort or request.facets:
        raise OptionError("Passages go by score, so they take neither sort nor facets.")
    offset = check_count("offset", request.offset)
    wanted = depth = offset + check_count("k", request.k)
    while True:
        results = searcher.search(replace(request, k=depth, offset=0), ranker)
        assert isinstance(results.details, SearchDetails)
        found: list[Passage] = []
        for hit, doc_num in zip(results, results.arrays[1].tolist(), strict=True):
            if len(found) == wanted and found[-1].score >= hit.score:
                break
            best = None
            for passage in islice(results.details.all_passages(doc_num), wanted):
                best = best or passage.score
                found.append(
                    replace(passage, score=hit.score * (passage.score / best if best else 1))
                )
            found = sorted(found, key=lambda passage: -passage.score)[:wanted]
        # A page that may not be archived has no passage to give, and so takes up a place.
        if len(found) == wanted and (not found or found[-1].score >= results[-1].score):
            return found[offset:]
        if len(results) < depth:
            return found[offset:]
        depth *= 4
