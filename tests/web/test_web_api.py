"""The JSON API answers as the Python API does, and names what is wrong with a request."""

import json
import random
from dataclasses import asdict
from urllib.parse import quote

import pytest
from web_calls import found

import indexer
from indexer.web.api import schemas
from indexer.web.common.latency import Latencies, Latency


def test_get_and_post_answer_with_the_object_of_the_python_api(client, folder):
    expected = indexer.open(folder).search("whale oceann").to_dict()
    assert expected["corrected"] == "whale ocean"
    assert client.get("/api/search?q=whale+oceann").json() == expected
    assert client.post("/api/search", json={"q": "whale oceann"}).json() == expected
    schemas.Results.model_validate(expected, extra="forbid")


def test_ranker_and_its_parameters(client, folder):
    expected = indexer.open(folder).search("whale", ranker=indexer.BM25(k1=3, b=0.1)).to_dict()
    assert client.get("/api/search?q=whale&ranker=bm25&k1=3&b=0.1").json() == expected
    assert client.get("/api/search?q=whale&ranker=bm25&k1=&b=").json() != expected


def test_pages_sorting_and_similar(client):
    assert found(client, "garden", sort="-price", k=3, page=2) == ["g20", "g19", "g18"]
    assert found(client, "garden", page=9) == []
    assert set(found(client, like="moby")[:2]) == {"songs", "tides"}


@pytest.mark.parametrize(
    "filters",
    [
        "category:Sea AND price:<20",
        ["category:Sea", "price:<20"],
        '{"category": ["Sea", "Home"], "price": {"max": 20}}',
        '{"category": "sea", "price": "[5 TO 20]"}',
    ],
)
def test_filters(client, filters):
    assert found(client, "whale", filters=filters) == ["moby"]


def test_filter_may_be_named_as_in_python(client):
    assert found(client, "whale", filter="price:<5") == ["songs"]
    assert (
        client.post("/api/search", json={"filter": {"doc_id": ["moby", "x"]}}).json()["total"] == 1
    )


def test_k1_leaves_a_search_for_similar_documents_its_ranker(client):
    path = "/api/search?like=moby"
    assert client.get(f"{path}&k1=1.2").json() == client.get(path).json()


def test_hits_come_with_their_passages_if_asked(client):
    answer = client.get("/api/search?q=sextant&passages=2").json()
    schemas.Results.model_validate(answer, extra="forbid")
    urls = {each["url"] for hit in answer["hits"] for each in hit["passages"]}
    assert urls == {"https://docs.example/manual#calibration", "notes/manual.md#calibration"}


def test_passages_across_documents(client, folder):
    expected = indexer.open(folder).passages("sextant whale", 3, filter="NOT category:Sea")
    answer = client.get("/api/passages?q=sextant+whale&k=3&filter=NOT+category:Sea").json()
    assert answer["passages"] == [asdict(each) for each in expected] != []


def test_facets(client):
    expected = {"category": {"Sea": 2, "Poetry": 1}, "rating": {"3": 1, "4": 1, "5": 1}}
    assert client.get("/api/search?q=whale&facets=category,rating").json()["facets"] == expected
    body = {"q": "whale", "facets": ["category"], "filters": {"price": {"min": 10}}}
    assert client.post("/api/search", json=body).json()["facets"] == {"category": {"Sea": 2}}


def test_a_facet_of_numbers_past_64_bits(connect, tmp_path):
    client = connect(indexer.build([{"text": "star", "mass": 2.0**100}], tmp_path).path)
    answer = client.get("/api/search?q=star&facets=mass").json()
    assert {float(value): n for value, n in answer["facets"]["mass"].items()} == {2.0**100: 1}


def test_explain_adds_up_to_the_score(client):
    hit = client.get("/api/search?q=white+whale&ranker=bm25f&explain=1").json()["hits"][0]
    why = client.get("/api/explain?q=white+whale&ranker=bm25f&doc_id=moby").json()
    assert why == hit["explanation"]
    assert sum(part["value"] for part in why["parts"]) == pytest.approx(hit["score"])


def test_suggest(client):
    assert client.get("/api/suggest?q=harb").json()["suggestions"] == ["Harbour Songs", "harbour"]


def test_documents_are_listed_and_read(client):
    pages = [client.get(f"/api/documents?k=20&page={n}").json() for n in (1, 2)]
    ids = [each["doc_id"] for page in pages for each in page["documents"]]
    assert len(set(ids)) == pages[0]["total"] == 31
    for doc_id in ids:
        assert client.get(f"/api/documents/{quote(doc_id, safe='')}").json()["doc_id"] == doc_id


def test_text_that_is_not_to_be_archived_is_never_shown(client):
    assert found(client, "unarchived") == ["private"]
    for path in ("/api/documents/private", "/document?id=private", "/?q=unarchived"):
        assert "figures" not in client.get(path).text


def test_stats_and_health(client):
    assert client.get("/api/stats").json()["latency_ms"]["median"] is None
    found(client, "whale")
    stats = client.get("/api/stats").json()
    assert (stats["documents"], stats["latency_ms"]["searches"]) == (31, 1)
    assert client.get("/healthz").json() == {"status": "ok", "documents": 31, "generation": 1}


def test_latency_percentiles():
    latencies = Latencies()
    for milliseconds in range(200, 0, -1):
        latencies.record(milliseconds / 1000)
    assert latencies.summary() == Latency(200, 100, 190, 200)
    assert latencies.histogram()["over 100 ms"] == 100


def test_bad_input_names_its_cause(client):
    cases = {
        "/api/search": (422, "q is missing"),
        "/api/search?q=a&k=many": (422, "k: "),
        "/api/search?q=a&k=1001": (422, "1000"),
        "/api/search?q=a&page=0": (422, "page: "),
        "/api/search?q=a&k=1000&page=101": (422, "100,000"),
        "/api/search?q=a&limit=3": (422, "no parameter 'limit'"),
        "/api/search?query=a": (422, "no parameter 'query'"),
        "/api/search?q=a&ranker=best": (422, "bm25f"),
        "/api/search?q=a&k1=nan": (422, "k1"),
        "/api/search?q=a&b=2": (422, "from 0 to 1"),
        "/api/search?q=a&ranker=tfidf&k1=1": (422, "no parameter k1"),
        "/api/search?q=a&facets=colour": (422, "colour"),
        "/api/search?q=a&sort=colour": (422, "colour"),
        "/api/search?q=a&filters={oops": (422, "filters: "),
        '/api/search?q=a&filters={"price":{"under":3}}': (422, '"min"'),
        "/api/search?q=" + "a" * 10_001: (422, "limit"),
        "/api/search?like=nobody": (404, "nobody"),
        "/api/explain?q=a": (422, "doc_id: "),
        "/api/explain?q=a&doc_id=nobody": (404, "nobody"),
        "/api/suggest": (422, "q: "),
        "/api/documents/nobody": (404, "nobody"),
        "/api/nothing": (404, "/docs"),
    }
    for path, (status, cause) in cases.items():
        answer = client.get(path)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), path
    assert "JSON" in client.post("/api/search", content=b"{").json()["detail"]
    assert client.post("/api/search", content=b" " * 2**21).status_code == 413


TEXTS = [
    *(
        "",
        " ",
        "\0",
        "\n",
        "-",
        "*",
        "a*",
        '"',
        "((",
        "AND",
        "NOT whale",
        "whale",
        "wha",
        "🐋",
        "鯨",
    ),
    *("0", "1", "-1", "0.5", "1e308", "1e999", "nan", "9" * 30, "9" * 5000, "²", "true", "%ff"),
    *("price", "-price", "category", "text", "Sea", "moby", "2020-13", "[1 TO", "price:<5", "../"),
    *("{}", "[]", '{"price":[[1]]}', '{"price":{}}', '{"text":{"min":1}}', '{"\\ud800":1}'),
    *indexer.RANKERS,
]
NAMES = "q k page ranker k1 b filters facets sort like explain correct syntax rewrite".split()
PAGE_NAMES = "q page ranker k1 b sort like panel match exact vs.ranker vs.b f.category".split()
PATHS = {
    "/api/search": NAMES,
    "/api/explain": ["q", "doc_id", "ranker", "k1", "b"],
    "/api/suggest": ["q", "k"],
    "/api/passages": ["q", "k", "filter", "match", "ranker"],
    "/api/documents": ["k", "page"],
    "/": [
        *PAGE_NAMES,
        "f.price",
        "min.price",
        "max.price",
        "min.category",
        "f.",
        "f.text",
        "more.category",
    ],
    "/documents": ["page", "q", "uploads"],
    "/document": ["id", "page", "at", "q"],
}


def any_json(rng, depth=2):
    if depth and rng.random() < 0.4:
        items = [any_json(rng, depth - 1) for _ in range(rng.randrange(3))]
        keys = ["price", "category", "text", "min", "max", ""]
        return rng.choice([items, {rng.choice(keys): item for item in items}])
    return rng.choice([rng.choice(TEXTS), rng.choice([None, True, 3, -0.5, 10**400, "\ud800"])])


def test_no_request_is_a_server_error(client, rounds=120, seed=0):
    rng = random.Random(seed)
    for _ in range(rounds):
        for path, names in PATHS.items():
            params = [(rng.choice(names), rng.choice(TEXTS)) for _ in range(rng.randrange(1, 4))]
            usual = [
                (name, "moby" if "id" in name else "whale")
                for name in names[:2]
                if name in ("q", "id", "doc_id")
            ]
            assert client.get(path, params=usual + params).status_code < 500, (path, params)
        body = {"q": "whale", rng.choice([*NAMES, *["filters"] * 9]): any_json(rng)}
        assert client.post("/api/search", content=json.dumps(body)).status_code < 500, body
        address = f"/api/documents/{quote(rng.choice(TEXTS), safe='')}"
        assert client.get(address).status_code < 500, address


def test_every_operation_is_in_the_reference(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {"q", "k", "page", "ranker", "k1", "b", "filters", "facets"} <= {
        each["name"] for each in paths["/api/search"]["get"]["parameters"]
    }
    page = client.get("/docs").text
    assert len(paths) == 13
    assert all(f"<code>{path}</code>" in page for path in paths)
