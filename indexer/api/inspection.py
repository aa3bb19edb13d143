"""Look inside an index."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from indexer.analysis import Analyzer, is_stop
from indexer.errors import OptionError
from indexer.index.commit import Settings
from indexer.index.document_terms import document_terms
from indexer.index.ledger import RECORDS
from indexer.index.snapshot import Snapshot
from indexer.index.term_statistics import count_terms, vocabulary
from indexer.kernels.term_dictionary import find_terms
from indexer.rank import Ranker, TfIdf
from indexer.results.details import shown
from indexer.schema import Document, Kind, check_count
from indexer.scoring.tfidf import IDFS
from indexer.search.searcher import Searcher
from indexer.storage.folder import Folder

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, slots=True)
class Stats:
    """The size and configuration of an index."""

    documents: int
    terms: int  # distinct, stop words included
    tokens: int  # stop words left out
    mean_length: float
    fields: dict[str, Kind]
    segments: int
    size_bytes: int
    analyzer: str
    ranker: str
    model: str | None
    generation: int
    updated_at: str | None

    def to_pandas(self) -> "DataFrame":
        return _frame([{name: getattr(self, name) for name in self.__slots__}])


def _frame(data: Any, columns: list[str] | None = None) -> "DataFrame":
    import pandas

    return pandas.DataFrame(data, columns=columns)


class Inspection:
    """The part of `Index` that reads its documents, terms and statistics."""

    _searcher: Searcher
    _folder: Folder | None

    @property
    def _snapshot(self) -> Snapshot:
        return self._searcher.snapshot

    @property
    def path(self) -> Path | None:
        return self._folder.location if self._folder else None

    @property
    def analyzer(self) -> Analyzer:
        return self._snapshot.analyzer

    @property
    def fields(self) -> dict[str, Kind]:
        """The kind of each field that can be searched, filtered, sorted or faceted by."""
        return dict(self._searcher.engine.fields())

    @property
    def searched_fields(self) -> list[str]:
        return list(self._snapshot.searched_fields)

    @property
    def ranker(self) -> Ranker:
        """The ranker that is used when a search names none."""
        return self._searcher.bound(None).ranker

    @property
    def generation(self) -> int:
        """A number that goes up with each commit."""
        return self._snapshot.commit.generation

    @property
    def commit_id(self) -> str:
        """Names this state of the index. Unlike `generation`, no later index repeats it."""
        return self._snapshot.commit.identity

    @property
    def sources(self) -> list[str]:
        """The files and folders that it mirrors; none if it was built from records."""
        return list(self._snapshot.commit.settings.roots)

    @property
    def settings(self) -> Settings:
        """What the index keeps of how it was built and configured, such as its synonyms."""
        return self._snapshot.commit.settings

    @property
    def has_records(self) -> bool:
        """Whether it was built from dicts or a DataFrame, which a build from files would drop."""
        return any(RECORDS in segment.arrays["origins"] for segment in self._snapshot.segments)

    @property
    def max_doc_len(self) -> int:
        """The number of terms in the longest document."""
        snapshot = self._snapshot
        return int(snapshot.lengths(None)[snapshot.live].max(initial=0))

    def __len__(self) -> int:
        return self._snapshot.num_docs

    def __bool__(self) -> bool:
        return True

    def __contains__(self, doc_id: object) -> bool:
        return self._snapshot.find(str(doc_id)) is not None

    def __repr__(self) -> str:
        where = f"at {self.path}" if self.path else "in memory"
        return f"<Index of {len(self):,} documents {where}>"

    def document(self, doc_id: str) -> Document:
        """The stored document with this id. Raises UnknownDocumentError if there is none."""
        snapshot = self._snapshot
        return shown(snapshot.document(snapshot.doc_num(doc_id)))

    def documents(self, offset: int = 0, limit: int | None = None) -> Iterator[Document]:
        """The stored documents. Their order is arbitrary, but fixed within one commit."""
        snapshot = self._snapshot
        limit = None if limit is None else check_count("limit", limit)
        doc_nums = np.flatnonzero(snapshot.live)[check_count("offset", offset) :][:limit].tolist()
        return (shown(snapshot.document(doc_num)) for doc_num in doc_nums)

    def analyze(self, text: str) -> "DataFrame":
        """A row per token, with each step from the text to the term."""
        columns = ["position", "text", "folded", "term", "stop", "whole", "start", "end"]
        rows = [[getattr(token, name) for name in columns] for token in self.analyzer.tokens(text)]
        return _frame(rows, columns)

    def postings(self, word: str) -> "DataFrame":
        """The documents with a word's term, by doc_id: its frequency and positions in each."""
        snapshot = self._snapshot
        words = self.analyzer.words(word)
        if len(words) != 1:
            raise OptionError(f"postings takes one word, and {word!r} holds {len(words)}.")
        [(parts, wholes)] = words
        # A word that is a term already is not analysed, since stemming a stem may change it.
        [is_term] = self._searcher.engine.doc_freqs([word])
        term = word if is_term else (wholes or parts)[0].term
        rows = []
        for leaf in snapshot.leaves:
            lists = find_terms.run_as[""](leaf.terms, term.encode(errors="replace"), False)
            doc_nums, term_freqs, all_positions = leaf.segment.unpack(*lists)
            doc_nums = doc_nums + leaf.base
            positions = np.split(all_positions, np.cumsum(term_freqs))
            rows += [
                (term, snapshot.doc_id(doc_num), len(places), places.tolist())
                for doc_num, places in zip(doc_nums.tolist(), positions, strict=False)
                if snapshot.live[doc_num]
            ]
        return _frame(sorted(rows), ["term", "doc_id", "tf", "positions"])

    def terms(self, doc_id: str) -> "DataFrame":
        """How often each term occurs in each field of a document."""
        by_field = document_terms(self._snapshot, self._snapshot.doc_num(doc_id))
        rows = [
            (field, *pair) for field, counts in by_field.items() for pair in counts.most_common()
        ]
        return _frame(rows, ["field", "term", "tf"])

    def vector(self, doc_id: str, idf: str = "smooth") -> "DataFrame":
        """A document's tf * idf vector, scaled to length 1, the heaviest term first."""
        snapshot = self._snapshot
        formula = IDFS[TfIdf(idf).idf]
        counts = sum(document_terms(snapshot, snapshot.doc_num(doc_id)).values(), Counter[str]())
        doc_freqs = self._searcher.engine.doc_freqs(list(counts))
        frame = _frame(
            list(zip(counts, counts.values(), doc_freqs, strict=True)), ["term", "tf", "df"]
        )
        frame["idf"] = formula(snapshot.num_docs, frame["df"].to_numpy(float))
        weights = frame["tf"] * frame["idf"]
        frame["weight"] = weights / (np.linalg.norm(weights.to_numpy(float)) or 1)
        return frame.sort_values(["weight", "term"], ascending=[False, True], ignore_index=True)

    def vocabulary(self) -> "DataFrame":
        """Each term's document and collection frequency, the commonest first."""
        rows = [(term, *freqs, is_stop(term)) for term, freqs in vocabulary(self._snapshot).items()]
        frame = _frame(rows, ["term", "df", "cf", "stop"])
        return frame.sort_values("cf", ascending=False, kind="stable", ignore_index=True)

    def stats(self) -> Stats:
        snapshot = self._snapshot
        commit = snapshot.commit
        size = sum(file.entry.size for file in commit.files)
        if self._folder and (stamp := self._folder.stamp()):
            *_, manifest_size = stamp
            if commit.settings.format == "json":
                size = 0  # The manifest holds everything but the journal.
            size += manifest_size + commit.journal.size
        return Stats(
            snapshot.num_docs,
            count_terms(snapshot),
            round(snapshot.mean_lengths[None] * snapshot.num_docs),
            snapshot.mean_lengths[None],
            self.fields,
            len(snapshot.segments),
            size,
            snapshot.analyzer.name,
            self.ranker.name,
            commit.settings.model,
            commit.generation,
            commit.updated_at,
        )
