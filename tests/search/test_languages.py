"""Text in other languages than English."""

import pytest

from indexer.analysis import analyzer_for_language, languages, stemmers


@pytest.mark.parametrize(
    ("tag", "name"),
    [
        ("de", "german"),
        ("pt-BR", "portuguese"),
        ("en_US", "english"),
        (" FR_ca.UTF-8", "french"),
        ("sr-Latn-RS", "serbian"),
        ("nb", "norwegian"),
        ("zh-Hans", None),
        ("fil", None),
        ("", None),
    ],
)
def test_a_language_tag_names_its_analyzer(tag, name):
    assert analyzer_for_language(tag) == name


def test_every_language_with_a_stemmer_has_a_tag():
    assert set(languages._ANALYZERS.values()) == set(stemmers.LANGUAGES) - {"dutch_porter"}
