"""Uploads, deletes and rebuilds, on a shared index and in the playground."""

import asyncio
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from pdf_maker import make_pdf
from web_calls import eventually, found, upload

import indexer
from indexer.web import Access
from indexer.web.api.bodies import MAX_FILE_BYTES
from indexer.web.common import playground


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("note.txt", "Field notes\r\nA quokka at the café.".encode("utf-16")),
        ("note.md", b"# Field notes\n\nA *quokka* was seen."),
        ("NOTE.PDF", make_pdf("Field notes\nA quokka was seen.")),
    ],
    ids=["text", "markdown", "pdf"],
)
def test_an_upload_is_searchable_at_once(client, name, data):
    answer = upload(client, name, data)
    assert (answer.status_code, answer.json()["title"]) == (201, "Field notes")
    assert found(client, "quokka") == [answer.json()["doc_id"]]


def test_uploads_and_deletes_survive_a_rebuild_and_a_restart(client, connect, folder):
    doc_id = upload(client).json()["doc_id"]
    assert client.delete("/api/documents/moby").json()["status"] == "deleted"
    assert client.delete("/api/documents/moby").status_code == 404
    assert client.post("/api/index/rebuild").json()["documents"] == 31
    indexer.build(folder.parent / "documents", folder, rebuild=True)
    for each in (client, connect(folder)):
        assert found(each, "quokka captain") == [doc_id]


def test_content_that_is_there_is_skipped(client):
    doc_id = upload(client).json()["doc_id"]
    copies = {
        b"Field notes\nA quokka was seen.": doc_id,
        b"\xef\xbb\xbfField notes\r\nA quokka was seen.\r\n": doc_id,
    }
    for data, original in copies.items():
        answer = upload(client, "copy.txt", data)
        assert answer.status_code == 200
        assert (answer.json()["status"], answer.json()["doc_id"]) == ("skipped", original)
    client.delete(f"/api/documents/{doc_id}")
    assert upload(client).status_code == 201


def test_an_unreadable_file_gets_the_reason(client):
    files = {
        "corrupt": ("a.pdf", make_pdf("words")[:60]),
        "scanned": ("a.pdf", make_pdf("")),
        "encrypted": ("a.pdf", make_pdf("words", encrypted=True)),
        "empty": ("a.txt", b""),
        "binary": ("a.txt", bytes(range(256))),
        "damaged": ("a.docx", b"PK"),
        "only a page": ("a.csv", b"id,text\n1,x"),
    }
    for reason, file in files.items():
        answer = upload(client, *file)
        assert (answer.status_code, reason in answer.json()["detail"]) == (422, True), reason
    assert client.post("/api/documents", json={"path": "shop.jsonl"}).status_code == 415
    assert client.post("/api/documents", files={"file": (None, "text")}).status_code == 422
    broken = {"content-type": "multipart/form-data; boundary=x"}
    assert client.post("/api/documents", content=b"junk", headers=broken).status_code == 400


def test_an_upload_is_told_the_code_page_that_was_assumed(client):
    [note] = upload(client, "a.txt", "Brontë’s café costs £5".encode("cp1252")).json()["notes"]
    assert "was read as cp1252" in note
    assert "notes" not in upload(client, "b.txt", "Żółć".encode()).json()


def test_a_file_name_never_reaches_the_disk(client, tmp_path):
    doc_id = upload(client, str(tmp_path / "index/../escaped.txt")).json()["doc_id"]
    assert client.get(f"/api/documents/{doc_id}").json()["filename"] == "escaped.txt"
    assert not list(tmp_path.rglob("escaped*"))


def test_one_byte_over_the_limit(client):
    answer = upload(client, "big.txt", b"a" * (MAX_FILE_BYTES + 1))
    assert (answer.status_code, "20 MB" in answer.json()["detail"]) == (413, True)


@pytest.mark.parametrize(("declared", "most_read"), [(True, 0), (False, 22)])
def test_a_large_upload_is_refused_before_it_is_read_whole(client, declared, most_read):
    opening = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
    headers = [(b"host", b"localhost"), (b"content-type", b"multipart/form-data; boundary=x")]
    headers += [(b"content-length", b"%d" % (40 << 20))] * declared
    scope = {"type": "http", "method": "POST", "path": "/api/documents", "query_string": b""}
    read, sent = [], []

    async def receive():
        read.append(b"a" * 2**20 if read else opening)
        return {"type": "http.request", "body": read[-1], "more_body": len(read) < 40}

    async def send(message):
        sent.append(message)

    asyncio.run(client.app(scope | {"headers": headers}, receive, send))
    assert sent[0]["status"] == 413
    assert len(read) <= most_read


@pytest.fixture
def visitors(connect, folder):
    first = connect(folder, Access(), playground=True)
    return first, TestClient(first.app, first.base_url)


def test_playground_uploads_are_private(visitors):
    ann, bob = visitors
    doc_id = upload(ann).json()["doc_id"]
    assert set(found(ann, "quokka captain")) == {doc_id, "moby"}
    assert upload(ann).json()["status"] == "skipped"
    for path in ("/?q=seen", "/documents", "/api/documents", "/api/suggest?q=fie"):
        assert "Field notes" in ann.get(path).text
        assert "Field notes" not in bob.get(path).text
    assert bob.get(f"/api/documents/{doc_id}").status_code == 404
    assert bob.delete(f"/api/documents/{doc_id}").status_code == 404
    assert upload(bob).status_code == 201
    assert ann.delete(f"/api/documents/{doc_id}").status_code == 200
    assert (found(ann, "quokka"), found(bob, "quokka")) == ([], [doc_id])


def test_the_playground_writes_nothing(visitors, folder, monkeypatch):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    monkeypatch.delattr(tempfile.SpooledTemporaryFile, "rollover")  # which moves it to disk
    assert upload(visitors[0], "long.txt", b"A quokka. " * 120_000).status_code == 201
    assert visitors[0].delete("/api/documents/moby").status_code == 403
    assert visitors[0].post("/api/index/rebuild").status_code == 403
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_playground_uploads_outlast_a_new_commit(visitors, folder):
    upload(visitors[0])
    indexer.open(folder).add({"doc_id": "new", "text": "another quokka"})
    eventually(lambda: len(found(visitors[0], "quokka")) == 2)


def test_the_playground_is_bounded(visitors, monkeypatch):
    ann, bob = visitors
    assert upload(ann, data=b"word " * 500_000).status_code == 413
    monkeypatch.setattr(playground, "MAX_DOCUMENTS", 2)
    assert [upload(ann, data=b"quokka %d" % n).status_code for n in range(3)] == [201, 201, 413]
    monkeypatch.setattr(playground, "MAX_VISITORS", 1)
    upload(bob)
    assert (len(found(ann, "quokka")), len(found(bob, "quokka"))) == (0, 1)
    monkeypatch.setattr(playground, "IDLE_SECONDS", 0)
    assert found(bob, "quokka") == []


def html(title, body):
    return f"<title>{title}</title><p>{body}</p>".encode()


def test_a_copy_has_the_same_title_too(client):
    text = "A captain hunts a whale across the ocean."
    assert upload(client, "a.html", html("The White Whale", text)).json()["doc_id"] == "moby"
    assert upload(client, "b.html", html("Another Whale", text)).status_code == 201


def test_long_text_without_spaces_is_added_once(client):
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 700)))
    assert upload(client, "a.txt", text.encode()).status_code == 201
    assert upload(client, "a.txt", text.encode("utf-16")).json()["status"] == "skipped"


@pytest.mark.parametrize("private", [False, True])
def test_a_revised_file_replaces_its_old_self_but_not_a_namesake(connect, folder, private):
    client = connect(folder, playground=private)
    upload(client, "README.md", b"# Quokka\n\nSeen on Monday.")
    other = upload(client, "README.md", b"# Wombat\n\nDigs a burrow.").json()
    revised = upload(client, "README.md", b"# Quokka\n\nGone by Friday.").json()
    assert (other["status"], revised["status"]) == ("added", "replaced")
    assert set(found(client, "quokka wombat")) == {other["doc_id"], revised["doc_id"]}


def test_an_upload_does_not_replace_an_index_whose_folder_was_removed(client, folder):
    client.delete("/api/documents/paper")
    shutil.rmtree(folder)
    assert upload(client).status_code == 409
    assert client.get("/healthz").json()["documents"] == 30


def test_a_new_visitors_uploads_may_arrive_together(visitors):
    ann, _ = visitors
    cookie = {"cookie": ann.get("/documents").headers["set-cookie"].partition(";")[0]}
    with ThreadPoolExecutor(4) as pool:
        pool.map(lambda n: upload(ann, f"{n}.txt", b"quokka %d" % n, headers=cookie), range(4))
    assert len(found(ann, "quokka")) == 4


def test_the_list_is_filtered_and_finds_uploads_after_a_rebuild(client):
    upload(client, "trip-2031.txt")
    client.post("/api/index/rebuild")
    for query in ("uploads=1", "q=quokka", "q=trip-2031.txt", "q=field&uploads=1"):
        listed = client.get(f"/documents?{query}").text
        assert ">1 document<" in listed, query
        assert "Field notes" in listed
