"""The stop lists."""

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


def usual_stop_words(analyzer: str) -> frozenset[str]:
    if analyzer in ("english", "plain", "porter", "lemma"):
        return ENGLISH
    import stop_words

    language = analyzer.removesuffix("_porter")
    known = language in stop_words.AVAILABLE_LANGUAGES
    return frozenset(stop_words.get_stop_words(language) if known else ())
