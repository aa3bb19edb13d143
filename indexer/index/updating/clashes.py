"""Keep both records when two files give the same loose id to different ones.

One of the files is set apart: its loose ids get its name as a prefix, in every later build too.
"""

from itertools import count
from pathlib import PurePosixPath

from indexer.index.ledger import EDITS, Ledger
from indexer.index.transaction import Transaction
from indexer.ingest import Reporter


def set_files_apart(
    transaction: Transaction, ledger: Ledger, before: Ledger, report: Reporter
) -> bool:
    """Set apart one file of each pair that clashes. Returns whether any must be read again.

    Where neither file has loose ids, the later one's records win, and that is reported.
    """
    names = {entry.origin: name for name, entry in ledger.items()}
    apart = set(transaction.settings.id_prefixes)
    unmended = []
    for (winner, loser), doc_ids in transaction.writer.clashes.items():
        # The ids that the index has should stay, so a new file is set apart, or else the loser.
        rivals = [names[origin] for origin in (loser, winner) if origin != EDITS]
        rivals.sort(key=lambda name: name in before)
        if loose := [name for name in rivals if ledger[name].loose_ids and name not in apart]:
            if loose[0] not in transaction.settings.id_prefixes:
                set_apart(transaction, loose[0], ledger[loose[0]].url, doc_ids[0], report)
        elif winner != EDITS:
            unmended.append((ledger[names[winner]].url, ledger[names[loser]].url, doc_ids))
    if len(transaction.settings.id_prefixes) > len(apart):
        return True
    for winning, losing, doc_ids in unmended:
        report(
            f"{winning} replaces {len(doc_ids):,} of the documents in {losing}, "
            f"which have the same ids, such as {doc_ids[0]!r}. If they are different records, "
            "rename the id column, or name another with --column doc_id=NAME."
        )
    return False


def set_apart(transaction: Transaction, name: str, url: str, doc_id: str, report: Reporter) -> None:
    """Give the file known as `name` a prefix of its own. `doc_id` is an example to report."""
    prefixes = transaction.settings.id_prefixes
    label = "_".join(PurePosixPath(name.partition("::")[0]).name.split())
    choices = (f"{label}~{number}:" if number > 1 else f"{label}:" for number in count(1))
    prefix = next(choice for choice in choices if choice not in prefixes.values())
    transaction.configure(id_prefixes=prefixes | {name: prefix})
    report(
        f"{url} gives its records ids that another file's have, such as {doc_id!r}. Both are kept: "
        f"this file's ids now begin with {prefix!r}. If they are versions of the same documents, "
        "name the column of ids, as in --column doc_id=id."
    )
