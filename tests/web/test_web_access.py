"""Who may read and write."""

import pytest
from web_calls import upload

import indexer
from indexer.web import Access

OTHER = "https://other.example"


def writes(client, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return {
        upload(client, headers=headers).status_code,
        client.delete("/api/documents/moby", headers=headers).status_code,
        client.post("/api/index/rebuild", headers=headers).status_code,
    }


def test_its_own_pages_may_write(client):
    assert writes(client, origin="http://localhost:8000") == {200, 201}


def test_another_site_can_neither_read_nor_write(client):
    for headers in (
        {"origin": OTHER},
        {"origin": "null"},
        {"origin": "http://localhost:9000"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"},
    ):
        assert writes(client, **headers) == {403}
        for path in ("/", "/api/search?q=whale", "/api/documents"):
            assert client.get(path, headers=headers).status_code == 403


def test_another_site_may_link_here(client):
    headers = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert client.get("/?q=whale", headers=headers).status_code == 200
    assert writes(client, **headers) == {403}


def test_an_allowed_origin_reads_but_does_not_write(connect, folder):
    client = connect(folder, Access(trust_local=True, origins=["https://Other.example:443/docs/"]))
    answer = client.get("/api/search?q=whale", headers={"origin": OTHER})
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (200, OTHER)
    assert writes(client, origin=OTHER) == {403}
    assert client.get("/healthz", headers={"origin": f"{OTHER}.example"}).status_code == 403


def test_host_names(connect, folder):
    client = connect(folder, Access(trust_local=True, hosts=["Search.example"]))
    for host in ("127.0.0.1:8000", "[::1]:8000", "localhost", "search.example:443"):
        assert client.get("/healthz", headers={"host": host}).status_code == 200
    for host in ("rebound.example:8000", "localhost.example", "127.0.0.1.example", "[", ""):
        assert client.get("/", headers={"host": host}).status_code == 400


def test_a_proxy_does_not_pass_on_the_trust_in_loopback(connect, folder):
    client = connect(folder, Access(trust_local=True, hosts=["search.example"]))
    assert writes(client, host="search.example") == {403}
    assert writes(client, x_forwarded_for="192.0.2.1") == {403}


def test_read_only_without_a_token(connect, folder):
    client = connect(folder, Access())
    assert writes(client) == writes(client, authorization="Bearer ") == {403}
    assert "Delete" not in client.get("/documents").text


@pytest.mark.parametrize("trust_local", [True, False])
def test_a_token_once_set_must_be_sent(connect, folder, trust_local):
    client = connect(folder, Access(trust_local, token="sesame"))
    assert writes(client) == writes(client, authorization="Bearer s\xe9same".encode()) == {401}
    assert "sesame" not in client.get("/documents").text
    assert writes(client, authorization="Bearer sesame") == {200, 201}


def test_what_is_no_origin_is_refused():
    with pytest.raises(indexer.OptionError, match="not an origin"):
        Access(origins=["example.org"])


def test_every_answer_has_a_content_security_policy(client):
    for path in ("/", "/docs", "/api/stats", "/missing", "/static/base.css"):
        policy = client.get(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_no_request_names_a_file(client, folder):
    file = folder / "index.json"
    for path in ("/static/%2e%2e/app.py", f"/static/{file}", "/static/%00", f"/document?id={file}"):
        assert client.get(path).status_code == 404


def test_no_answer_names_a_file(client, folder, caplog):
    (folder.parent / "documents/shop.jsonl").write_text("{broken\n")
    answer = client.post("/api/index/rebuild")
    assert answer.status_code == 409
    assert "shop.jsonl" in caplog.text
    assert "shop.jsonl" not in answer.text
    assert client.get("/healthz").json()["documents"] == 31


def test_only_the_owner_is_told_where_files_are(connect, tmp_path):
    files = tmp_path / "secret-folder"
    files.mkdir()
    (files / "a.md").write_text("# Whales\n\nA whale.\n\n## Calves\n\nA calf.")
    (files / "NOTES").write_text("Notes\nA whale calf.")
    (files / "posts.json").write_text('[{"url": "/blog/hello", "title": "A calf"}]')
    index = indexer.build([files, files / "NOTES"], tmp_path / "index")
    doc_id = index.search("title:whales")[0].doc_id
    with_paths = [
        "/api/search?q=calf&passages=3",
        "/api/passages?q=calf",
        "/api/documents",
        f"/api/documents/{doc_id}",
    ]
    with_paths.append(f"/document?id={doc_id}")
    others = ["/?q=calf&panel=1", f"/?like={doc_id}", "/documents", "/stats", "/api/stats"]
    others += ["/api/search?q=calf&facets=url", "/api/search?sort=url", "/api/suggest?q=secret-f"]

    owner, visitor = connect(index.path), connect(index.path, Access())
    for path in with_paths:
        assert str(files) in owner.get(path).text
        assert str(files) not in owner.get(path, headers={"x-forwarded-for": "192.0.2.1"}).text
    for path in with_paths + others:
        assert "secret-folder" not in visitor.get(path).text, path
    urls = {hit["url"] for hit in visitor.get("/api/search?q=calf").json()["hits"]}
    assert urls == {"a.md#calves", "NOTES", "/blog/hello"}
