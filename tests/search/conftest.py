import pytest


@pytest.fixture(scope="session")
def wordnet():
    """Whether NLTK's WordNet data, a separate download, is installed."""
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        return False
    return True
