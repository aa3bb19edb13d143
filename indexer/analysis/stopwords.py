"""The stop lists."""

from collections.abc import Iterable

from indexer.analysis.folding import spelling
from indexer.analysis.languages import analyzer_for_language
from indexer.errors import OptionError

ENGLISH_ANALYZERS = ("english", "plain", "porter", "lemma")
_NO_APOSTROPHES = str.maketrans("", "", "'’‘ʼʻ")

# Short on purpose: an index cannot change its stop list without a rebuild.
ENGLISH = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their"
    " then there these they this to was will with".split()
)

# Words that frame a question and rarely carry its subject. They are ordinary terms, which the
# `auto` ranker weighs lightly.
FUNCTION_WORDS = frozenset(
    "about above after again against all also am among any anyone anything because been before"
    " being below between both can cannot could did do does doing done during each either else"
    " etc even ever few from further had has have having he her here hers herself him himself"
    " his how however i its itself just like me might more most much must my myself neither nor"
    " now off once only onto other others our ours out over own per please rather same shall she"
    " should since so some something than them themselves therefore those though through thus"
    " too toward towards under until up upon us very via we were what whatever when where"
    " whether which while who whom whose why within without would yet you your yours".split()
)

# Snowball's lists are of function words, but for these: words with a subject of their own, and
# forms of auxiliary verbs that are common nouns too (Spanish "estado", French "été").
_CONTENT_WORDS = {
    "danish": "have",
    "dutch": "haar wezen",
    "french": "aura auras avions été étés fût sommes",
    "german": "machen weg",
    "hungarian": "cikk cikkek cikkeket jobban jó jól keressünk nagy nagyobb teljes új újabb",
    "italian": "faccia facciate",
    "norwegian": "vår",
    "russian": "два лучше три хорошо",
    "spanish": "estado estados sentid sentida sentidas sentido sentidos siente sintiendo",
    "swedish": "sitta vår",
}


def stop_list(analyzer: str, given: bool | Iterable[str]) -> frozenset[str]:
    """With True the language's usual words, with False none, or else those given."""
    if isinstance(given, bool):
        given = _usual(analyzer) if given else ()
    if isinstance(given, Iterable) and not isinstance(given, str):
        listed = list(given)
        if all(isinstance(word, str) for word in listed):
            return frozenset(spelling(word).translate(_NO_APOSTROPHES) for word in listed)
    raise OptionError("stop_words takes True, False or a list of words.")


def _usual(analyzer: str) -> frozenset[str]:
    if analyzer in ENGLISH_ANALYZERS:
        return ENGLISH
    from whoosh.lang.stopwords import stoplists  # Snowball's, by language tag

    language = analyzer.removesuffix("_porter")
    listed = {analyzer_for_language(tag): words for tag, words in stoplists.items()}
    usual = frozenset(listed.get(language, ())) - set(_CONTENT_WORDS.get(language, "").split())
    # The Hungarian list comes from Latin-1, which has õ where Latin-2 has ő.
    return frozenset(w.replace("õ", "ő") for w in usual) if language == "hungarian" else usual
