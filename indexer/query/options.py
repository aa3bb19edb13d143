"""Tell a command's option from an exclusion, and SQL's NOT from ours."""

import re

from indexer.query.collection import Lookups
from indexer.query.tree import And, Term, Word

_DOUBTFUL = re.compile(r"(?<!\S)(?:-[A-Za-z][\w-]*|NOT\s+[A-Z][A-Z_]+\b)")
MOST_DOUBTFUL = 20


def literal_operators(text: str, collection: Lookups) -> set[int]:
    """Where the `-` and `NOT` are that the documents have just so: `commit -m`, `NOT NULL`."""
    found = set()
    for doubtful in list(_DOUBTFUL.finditer(text))[:MOST_DOUBTFUL]:
        if doubtful[0].startswith("NOT"):
            literal = collection.phrase_counts([doubtful[0]])[0] > 0
        elif doubtful[0] == text.strip() and not collection.count(Word(text.strip(" -"))):
            literal = True  # To leave out what is nowhere would find everything.
        else:
            # Some text has a dash before almost any word, so it must go with the command's name.
            option = Term(doubtful[0].lower())
            if not collection.surface_forms.count(option.text):
                continue
            before = [Word(word) for word in text[: doubtful.start()].split() if word[0].isalpha()]
            literal = collection.count(And((option, *before[-1:]))) > 0
        if literal:
            found.add(doubtful.start())
    return found
