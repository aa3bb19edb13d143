"""Favour documents that have all of the query's words, and above all its rare ones."""

from indexer.rank.stage import Candidates, Context, Stage

MOST_WORDS = 6  # A longer query describes its subject, and not every word of it matters.


class Coverage(Stage):
    """BM25 lets a common word that is repeated, or in the title, outweigh a rare one that is
    missing. The gain goes by the square of the share of the words' weight that a document has."""

    def rescore(self, candidates: Candidates, context: Context) -> Candidates:
        program, words = context.program, context.reader.occurrences
        places, texts = {term.place for term in words.terms}, {term.text for term in words.terms}
        if not 1 < min(len(places), len(texts)) <= MOST_WORDS:
            return candidates
        rows = [program.row(term, term.field) for term in words.terms]
        shares = words.coverage(program.freqs(rows, candidates.doc_nums))
        gains = self.weight * candidates.unit * shares * shares
        return candidates.plus("has the query's words", gains, share=shares)
