"""Match the ids in qrels with those of the topics and the index, and say what is left over."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from indexer.api.index import Index
from indexer.errors import OptionError
from indexer.evaluation.input_table import TableLike
from indexer.evaluation.measures import Grades
from indexer.evaluation.proxy import overlap_qrels
from indexer.evaluation.qrels import Qrels, read_qrels
from indexer.evaluation.runs import Run
from indexer.evaluation.tabulated import count_note
from indexer.evaluation.topics import Topics, read_topics


@dataclass(frozen=True)
class JudgedQueries:
    """The queries that have both a text and judgments, with those judgments by doc_id."""

    queries: dict[str, str]
    grades: Grades
    notes: list[str]
    beir: bool


def align(index: Index, queries: TableLike, qrels: TableLike | None) -> JudgedQueries:
    """Read topics and qrels, and match them with each other and with the index."""
    topics = read_topics(queries)
    qrels = overlap_qrels(index, topics) if qrels is None else read_qrels(qrels)
    notes = list(qrels.notes)
    if _judged_by_position(topics, qrels):
        topics = Topics((str(number), text) for number, text in enumerate(topics.values(), 1))
        notes.append("The queries were numbered in file order, as their judgments are, not by .I.")
    qrels_id_of = judged_ids(topics, qrels, topics)
    if not qrels_id_of:
        raise OptionError(
            f"No query has judgments: the queries have ids like {next(iter(topics))!r}, and the "
            f"qrels like {next(iter(qrels))!r}. Check that the two belong together."
        )
    # Results go by the qrels' ids, which a written run needs, unless those are the queries' texts.
    ids = {
        query_id: query_id if qrels_id == topics[query_id] else qrels_id
        for query_id, qrels_id in qrels_id_of.items()
    }
    doc_ids = _doc_ids(index, qrels)
    grades = {
        ids[query_id]: {doc_ids.get(name, name): grade for name, grade in qrels[qrels_id].items()}
        for query_id, qrels_id in qrels_id_of.items()
    }
    judged = dict.fromkeys(name for qrels_id in qrels_id_of.values() for name in qrels[qrels_id])
    missing = [name for name in judged if name not in doc_ids]
    if len(missing) == len(judged):
        raise OptionError(
            f"None of the judged documents, such as {next(iter(judged), '')!r}, is in the index "
            f"by its {qrels.key}. Check the index, or name the field that the qrels use with --key."
        )
    used = set(qrels_id_of.values())
    notes += count_note("Queries with no judgments, left out", [q for q in topics if q not in ids])
    notes += count_note(
        "Judged queries with no text, left out", [q for q in qrels if q not in used]
    )
    notes += count_note("Judged documents that are not in the index, and so never found", missing)
    return JudgedQueries(
        {ids[query_id]: topics[query_id] for query_id in ids}, grades, notes, qrels.beir
    )


def without_own_ids(run: Run, grades: Grades, depth: int | None, notes: list[str]) -> Run:
    """Apply BEIR's rule that a query does not retrieve the document with its id. Adds to `notes`.

    A document that is judged relevant to the query of the same id shares that id by chance.
    """
    own = [q for q, hits in run.rankings.items() if q in hits and grades.get(q, {}).get(q, 0) <= 0]
    notes += count_note(f"Queries whose own id was taken out of {run.name}'s hits, as in BEIR", own)
    rankings = dict(run.rankings)
    for query_id in own:
        rankings[query_id] = {d: s for d, s in rankings[query_id].items() if d != query_id}
    cut = {query_id: dict(islice(hits.items(), depth)) for query_id, hits in rankings.items()}
    return Run(run.name, cut, run.seconds)


def judged_ids(
    query_ids: Iterable[str], judged: Collection[str], texts: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The qrels' name for each judged query: its id, that id with other zeros, or its text."""
    query_ids = dict.fromkeys(query_ids)
    unmatched = {_unpadded(name): name for name in judged if name not in query_ids}
    found = {}
    for query_id in query_ids:
        text = (texts or {}).get(query_id, "")
        if query_id in judged:
            found[query_id] = query_id
        elif name := unmatched.pop(_unpadded(query_id), None) or unmatched.pop(text, None):
            found[query_id] = name
    return found


def _unpadded(name: str) -> str:
    """A numeric id in its plainest form: 7 for SMART's 007, or for pandas' 7.0."""
    digits = name.removesuffix(".0")
    return digits.lstrip("0") or "0" if digits.isdigit() else name


def _judged_by_position(topics: Topics, qrels: Qrels) -> bool:
    """Whether the qrels count the queries instead of using their ids.

    Cranfield's queries are .I 001, 002, 004, 008 and so on, and its qrels say 1, 2, 3, 4.
    """
    query_ids, judged = list(map(_unpadded, topics)), set(map(_unpadded, qrels))
    positions = {str(number + 1) for number in range(len(topics))}
    fit = judged <= positions or query_ids[:4] == ["1", "2", "4", "8"]  # or the start of that file
    return topics.smart and fit and not judged <= set(query_ids)


def _doc_ids(index: Index, qrels: Qrels) -> dict[str, str]:
    """The doc_id of each judged document that the index has."""
    names = {name for grades in qrels.values() for name in grades}
    if qrels.key == "doc_id":  # CACM's judgments write 756 as 0756.
        candidates = ((name, name if name in index else _unpadded(name)) for name in names)
        return {name: doc_id for name, doc_id in candidates if doc_id in index}
    holders = defaultdict(list)
    for document in index.documents():
        if (name := str(document.get(qrels.key, "")).strip()) in names:
            holders[name].append(document["doc_id"])
    for name, doc_ids in holders.items():
        if len(doc_ids) > 1:
            raise OptionError(
                f"{len(doc_ids)} documents have the {qrels.key} {name!r}, so its judgment is "
                "ambiguous. Name documents by a field that is unique."
            )
    return {name: doc_id for name, [doc_id] in holders.items()}
