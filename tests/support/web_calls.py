"""Calls that the tests of the web server share."""

import time


def found(client, q="", **params):
    answer = client.get("/api/search", params={"q": q, **params})
    assert answer.status_code == 200, answer.text
    return [hit["doc_id"] for hit in answer.json()["hits"]]


def upload(client, name="note.txt", data=b"Field notes\nA quokka was seen.", **options):
    return client.post("/api/documents", files={"file": (name, data)}, **options)


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
