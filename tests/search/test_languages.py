"""Text in other languages than English."""

import sys
import unicodedata

import pytest
from indexes import ids, texts

from indexer.analysis import Analyzer, analyzer_for_language, fold, languages, stemmers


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


def finds(query, document, analyzer):
    return ids(texts(document, "zzz", analyzer=analyzer).search(query, correct=False)) == ["0"]


def test_every_letter_has_the_terms_of_its_decomposed_form():
    analyzer = Analyzer("plain", stop_words=False)
    letters = filter(str.isalpha, map(chr, range(sys.maxunicode)))
    composed = [letter for letter in letters if not unicodedata.is_normalized("NFD", letter)]
    assert len(composed) > 11_172  # Hangul's syllables alone
    text = " ".join(letter * 2 for letter in composed)
    assert analyzer.terms(unicodedata.normalize("NFD", text)) == analyzer.terms(text)


@pytest.mark.parametrize(
    ("analyzer", "one", "other"),
    [
        ("english", "회의록", unicodedata.normalize("NFD", "회의록")),
        ("english", "น\u0e49\u0e33ตก", "น\u0e4d\u0e49\u0e32ตก"),
        ("english", "ทำงาน", unicodedata.normalize("NFKD", "ทำงาน")),
        ("english", "ໜັງສື", "ຫນັງສື"),
        ("arabic", "مستشفى", "مستشفي"),
        ("arabic", "الجامعة", "الجامعه"),
        ("arabic", "ٱلكتاب", "الكتاب"),
        ("arabic", "مسؤول", "مسوول"),
        ("persian", "\u06a9تاب\u06cc", "\u0643تاب\u064a"),
        ("persian", "خان\u06c0", "خان\u0647\u0654"),
        ("plain", "\u06c1مار\u06d2", "\u0647مار\u064a"),
    ],
)
def test_two_ways_to_write_a_word_have_the_same_terms(analyzer, one, other):
    assert Analyzer(analyzer).terms(one) == Analyzer(analyzer).terms(other) != []


@pytest.mark.parametrize(
    ("analyzer", "one", "other"),
    [
        ("turkish", "köy", "köyler"),
        ("turkish", "gözlük", "GÖZLÜKLERİ"),
        ("turkish", "kız", "kızların"),
        ("portuguese", "informação", "informações"),
        ("spanish", "comer", "comió"),
        ("french", "donner", "donnée"),
        ("french", "activer", "activité"),
        ("german", "Haus", "Häuser"),
        ("hungarian", "ház", "házból"),
        ("finnish", "kylä", "kylässä"),
        ("romanian", "lucra", "lucrează"),
        ("czech", "hrad", "hradů"),
        ("polish", "kot", "kotów"),
        ("serbian", "чаша", "čaše"),
        ("arabic", "الجامعه", "جامعة"),
        ("arabic", "أصدقاء", "أصدقائه"),
        ("persian", "می\u200cنویسیم", "می\u200cنویسم"),
    ],
)
def test_inflections_meet_and_accents_may_be_left_off(analyzer, one, other):
    for query, document in [(one, other), (other, one), (fold(other), other), (other, fold(other))]:
        assert finds(query, document, analyzer), (query, document)
    assert finds(f"+{other}", one, analyzer)


@pytest.mark.parametrize("query", ['"activité donnée"', '"activite donnee"', "+activité +donnée"])
@pytest.mark.parametrize("document", ["activité donnée", "ACTIVITE DONNEE"])
def test_a_phrase_or_a_required_word_needs_no_accents(query, document):
    assert finds(query, document, "french")


def test_a_part_of_a_compound_is_stemmed_with_its_accents():
    assert finds("activer", "l'activité", "french")


def test_a_spelling_with_accents_adds_nothing_to_a_length():
    assert texts("köyler gözlükler", analyzer="turkish").stats().mean_length == 2


@pytest.mark.parametrize(
    ("analyzer", "function_words", "content_words"),
    [
        ("spanish", "el de que más mas", "trabajo empleo estado sentido verdad uña"),
        ("french", "le à était", "état personne valeur été avions"),
        ("german", "die für fur über", "Weg machen Jahr"),
        ("italian", "il più di", "lavoro governo casa"),
        ("portuguese", "o não de", "trabalho sistema tempo"),
        ("russian", "и в ещё", "человек жизнь работа время"),
        ("swedish", "och är på", "år hår dag"),
        ("hungarian", "az ők előtt", "cikk nagy új"),
        ("hindi", "", "घर वर्ग"),
        ("arabic", "", "قوة سنة زيارة"),
    ],
)
def test_only_function_words_are_stopped(analyzer, function_words, content_words):
    terms = Analyzer(analyzer).terms
    assert terms(function_words) == []
    assert [word for word in content_words.split() if not terms(word)] == []


def test_a_word_that_only_its_accents_tell_from_a_stop_word_is_found():
    index = texts("ett gott år", "det är gott", "gott gott", analyzer="swedish")
    assert ids(index.search("år")) == ["0"]
    assert ids(index.search("gott år"))[0] == "0"


def test_a_stop_list_without_accents_stands_for_every_spelling():
    assert Analyzer("german", ["fur", "uber"]).terms("für über") == []
