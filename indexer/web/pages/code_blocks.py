"""Tell code from prose in stored text, which keeps the lines of both but not which is which."""

import re
from itertools import groupby
from typing import NamedTuple

_CODE = re.compile(
    r"""(>>>|\$|\.\.\.)(\s|$) | \#include\b | @\w+(\(.*)?$       # prompts, directives, decorators
    | (def|class|for|while|if|elif|with|async\ def)\ \w+.*:$
    | (try|else|finally|except.*):$ | import\ [\w., ]+$ | from\ [\w.]+\ import\s
    | (SELECT|CREATE|INSERT|UPDATE|DELETE|ALTER|DROP)\s.*[^.]$
    | [\w.\[\]]+\ [-+*|]?=\ \S.*(?<!\.)$ | [\w.]+\(.*[()];?$   # an assignment, a call
    | .*([{}]|\);)$""",
    re.VERBOSE,
)
_SIGNS = re.compile(r"[=(){}\[\]<>_]|^\s*(return|pass|break|continue|else|end|#|//|--)(?!\w)")
LONGEST_CODE_LINE = 200


class Block(NamedTuple):
    text: str
    is_code: bool


def blocks(text: str) -> list[Block]:
    found = []
    for is_code, run in groupby(_lines(text), lambda line: line.is_code):
        text = "\n".join(line.text for line in run).strip("\n")
        # Text with blank lines keeps its other breaks; extracted text has a line to a paragraph.
        parts = [text] if is_code else text.split("\n\n" if "\n\n" in text else "\n")
        found += [Block(each.strip("\n"), is_code) for each in parts if each.strip()]
    return found


def _lines(text: str) -> list[Block]:
    lines: list[Block] = []
    for line in text.split("\n"):
        last = lines[-1] if lines else Block("", False)
        indented = line.startswith(("  ", "\t"))
        if len(line) > LONGEST_CODE_LINE:
            is_code = False
        elif _CODE.match(line.strip()) or (indented and (last.is_code or _SIGNS.search(line))):
            is_code = True
        else:  # a gap in code, or the answer to a prompt
            is_answer = last.text.startswith((">>>", "...")) and not line.endswith((".", ":"))
            is_code = last.is_code and (is_answer or not line)
        lines.append(Block(line, is_code))
    return lines
