"""What an index's terms depend on. If any of it changes, a query's terms may no longer be there."""

import unicodedata
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import regex
import Stemmer
from xxhash import xxh3_64_hexdigest

from indexer import analysis

# A version alone would not do: PyStemmer called itself 2.0.1 until 3.1, and it may be linked to
# the system's Snowball. These are words of several languages, with endings that rules dispute.
_PROBE = """
international organization university evening emergency lateral pasted added generously skies
biologist dying agreed geese ran better operationalizing continuations continuellement chevaux
aufeinanderfolgenden lehrerinnen ergebnisse nacionalizaciones abbandonavano informacoes
mogelijkheden lichamelijke kansainvalisten klokheterna kitaplarindan международными ανθρωπων
""".split()


def fingerprint(analyzer: Mapping[str, Any]) -> dict[str, str]:
    """The fingerprint of the analyzer with these settings, as this process would run it."""
    stems = map(analysis.Analyzer(analyzer["name"], False).term_of, _PROBE)
    return {
        "rules": _rules(),
        "unicode": _unicode(),
        "stemmer": f"{Stemmer.version()} {xxh3_64_hexdigest(' '.join(stems).encode())}",
    }


@cache
def _rules() -> str:
    """A hash of the analysis code, so that nobody has to remember to raise a version number."""
    modules = sorted(Path(analysis.__file__).parent.rglob("*.py"))
    return xxh3_64_hexdigest(b"".join(module.read_bytes() for module in modules))


@cache
def _unicode() -> str:
    """The Unicode version of Python, and a count of characters that stands for that of `regex`."""
    plane = np.arange(0x10000, 0x20000, dtype="<u4").tobytes().decode("utf-32-le")
    assigned = len(regex.sub(r"\p{Cn}+", "", plane))
    return f"{unicodedata.unidata_version} {assigned}"
