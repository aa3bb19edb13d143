"""Scores pinned to worked values and to other implementations."""

import random

import bm25s
import numpy as np
import oracle
import pytest
from indexes import ids, ranking, texts
from sklearn.feature_extraction.text import TfidfVectorizer

import indexer


def test_the_textbook_cosines():
    bodies = "the cat sat on the mat", "the dog sat on the log", "cats and dogs are pets"
    found = ranking(texts(*bodies, analyzer="plain"), "cat sat", ranker="tfidf")
    assert dict(found) == pytest.approx(
        {"0": 0.7824081412456458, "1": 0.2867109723804671}, abs=1e-6
    )


@pytest.fixture(scope="module")
def bodies():
    chance = random.Random(3)
    bodies = [oracle.random_text(chance, 30).replace("-", " ") for _ in range(60)]
    return [body + " e mail" * (n % 7 == 0) for n, body in enumerate(bodies)]


def scores(index, query, ranker):
    found = dict(ranking(index, query, ranker=ranker, syntax=False, correct=False))
    return [found.get(str(number), 0) for number in range(len(index))]


QUERIES = ["ant", "yak zebu cat", "bee bee e-mail", "dog unheard"]


@pytest.mark.parametrize("query", QUERIES)
def test_tfidf_agrees_with_scikit_learn(bodies, query):
    index = texts(*bodies)
    vectorizer = TfidfVectorizer(analyzer=index.analyzer.terms)
    theirs = vectorizer.fit_transform(bodies) @ vectorizer.transform([query]).T
    assert scores(index, query, "tfidf") == pytest.approx(theirs.toarray().ravel(), abs=1e-6)


@pytest.mark.parametrize("query", QUERIES)
def test_bm25_agrees_with_bm25s(bodies, query):
    index, model = texts(*bodies), bm25s.BM25(k1=1.5, b=0.6, method="lucene")
    model.index([index.analyzer.terms(body) for body in bodies], show_progress=False)
    theirs = model.get_scores(index.analyzer.terms(query)) * 2.5
    assert scores(index, query, indexer.BM25(1.5, 0.6)) == pytest.approx(theirs, rel=1e-5)


def test_publications_have_their_own_weights_and_report_each_cosine():
    index = indexer.build(
        [
            {
                "doc_id": "0",
                "title": "Graphs",
                "keywords": ["trees", "graphs"],
                "text": "On paths.",
            },
            {"doc_id": "1", "title": "Rings", "keywords": ["algebra"], "text": "On graphs."},
        ]
    )
    first, second = index.search("graphs", ranker="tfidf-fields")
    assert first.field_scores == pytest.approx({"title": 1, "keywords": 0.5**0.5, "text": 0})
    assert (first.score, second.score) == pytest.approx((0.5 + 0.3 * 0.5**0.5, 0.2))


def test_an_explanation_gives_the_inputs_of_the_formula():
    explanation = texts("cat cat dog", "dog").explain("cat", "0", ranker="bm25")
    [leaf] = explanation.leaves()
    inputs = {name: leaf.details[name] for name in ("term", "tf", "df", "length")}
    assert inputs == {"term": "cat", "tf": 2, "df": 1, "length": 3}
    assert explanation.value == pytest.approx(np.log(2) * 2 * 2.2 / (2 + 1.2 * (0.25 + 0.75 * 1.5)))
    assert texts("cat", "dog").explain("cat", "1").value == 0


def test_a_typed_title_comes_first():
    titles = ["The Gift", "The Gifted", "Gifted: A Novel", "Gifted Hands and Gifted Minds"]
    index = indexer.build({"doc_id": title, "title": title, "text": "gift"} for title in titles)
    assert index.search("the gifted")[0].doc_id == "The Gifted"
    assert set(ids(index.search("gifted", 2))) == {"The Gifted", "Gifted: A Novel"}
    assert index.search("gift")[0].doc_id == "The Gift"
    assert index.search("THE GIFT")[0].doc_id == "The Gift"


def test_similar_documents():
    index = texts("whale harpoon ship", "ship whale sea", "ship of state", "garden roses")
    assert ids(index.similar("0")) == ["1", "2"]
    with pytest.raises(indexer.UnknownDocumentError):
        index.similar("9")


def test_the_index_can_be_inspected():
    index = texts("the cats chase cats", "a cat")
    assert index.postings("Cats").values.tolist() == [["cat", "0", 2, [1, 3]], ["cat", "1", 1, [1]]]
    assert index.terms("0").values.tolist() == [["text", "cat", 2], ["text", "chase", 1]]
    assert index.vocabulary().values.tolist()[0] == ["cat", 2, 3, False]
    assert index.vector("1")["weight"].tolist() == [1]
    assert index.stats().to_pandas()[["documents", "terms", "tokens"]].values.tolist() == [
        [2, 4, 4]
    ]
    assert index.analyze("The cats")["term"].tolist() == ["(the)", "cat"]
