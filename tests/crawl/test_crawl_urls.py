import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bookcrawler.errors import CrawlError
from bookcrawler.frontier import Entry, Fate
from bookcrawler.middlewares.addresses import is_public
from bookcrawler.scheduling.scope import Scope
from bookcrawler.spiders import arguments
from bookcrawler.urls import normalize


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("HTTP://Example.COM:80", "http://example.com/"),
        ("https://example.com.:443/a/./b/../c#top", "https://example.com/a/c"),
        ("http://example.com/a/%2e%2e/%7euser/caf%c3%a9", "http://example.com/~user/caf%C3%A9"),
        ("http://example.com/café au lait", "http://example.com/caf%C3%A9%20au%20lait"),
        ("http://example.com/a%2Fb//c", "http://example.com/a%2Fb//c"),
        ("http://example.com/a//b/.hidden", "http://example.com/a//b/.hidden"),
        ("http://bücher.example/", "http://xn--bcher-kva.example/"),
        ("http://user:word@example.com/", "http://example.com/"),
        ("http://example.com/?b=2&utm_source=x&a=2&a=1&gclid=y", "http://example.com/?a=2&a=1&b=2"),
        ("http://example.com/?access_token=a&page=2&API_KEY=b", "http://example.com/?page=2"),
        (f"http://example.com/?token={'f' * 32}", "http://example.com/"),
        ("http://example.com/?token=verb", "http://example.com/?token=verb"),
        ("http://example.com/?print", "http://example.com/?print"),
        ("http://example.com/?sid=12", "http://example.com/?sid=12"),
        (f"http://example.com/a;jsessionid=9?sid={'f' * 32}", "http://example.com/a"),
        ("http://[2001:db8::1]:8000/", "http://[2001:db8::1]:8000/"),
        ("file:///usr/share/doc/index.html", None),
        ("mailto:someone@example.com", None),
        ("http://example.com:port/", None),
        ("http://[broken/", None),
        ("http://", None),
    ],
)
def test_normalize(url, expected):
    assert normalize(url) == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("ab./%2eE5?&=#;: é\\[", max_size=14))
def test_normalizing_twice_changes_nothing(tail):
    once = normalize(f"http://example.com/{tail}")
    assert normalize(once) == once


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_starts_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "starts.txt"
    lines = ["# sites", "", ' "https://a.example/x,y" ', "b.example/é  # new", "localhost:8000,"]
    path.write_bytes("\r\n".join(lines).encode(encoding))
    expected = ["https://a.example/x,y", "https://b.example/%C3%A9", "http://localhost:8000/"]
    assert arguments.urls("start", str(path)) == expected


@pytest.mark.parametrize("separator", [",", " ", ", ", "\n"])
def test_several_starts_in_one_argument(separator):
    urls = ["https://a.example/", "http://b.example/1,2"]
    assert arguments.urls("start", separator.join(urls)) == urls


def test_a_bad_start_names_its_line(tmp_path):
    (tmp_path / "starts.txt").write_text("https://a.example/\nftp://b.example/\n")
    with pytest.raises(CrawlError, match=r"starts\.txt:2: 'ftp://b\.example/'"):
        arguments.urls("start", str(tmp_path / "starts.txt"))
    with pytest.raises(CrawlError, match="there is no file"):
        arguments.urls("start", "missing.txt")
    with pytest.raises(CrawlError, match="HTTPAUTH_USER") as refusal:
        arguments.urls("start", "https://me:hunter2@a.example/")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "fate"),
    [
        ("https://example.com/docs/a", None),
        ("http://www.example.com/docs/deep/d3.js", None),
        ("https://example.com/docs/a.pdf", None),
        ("https://example.com/docs/1/1/1/1/", None),
        ("https://example.com/docs-old/a", Fate.OUT_OF_SCOPE),
        ("https://blog.example.com/docs/a", Fate.OUT_OF_SCOPE),
        ("https://example.com:8443/docs/a", Fate.OUT_OF_SCOPE),
        ("https://example.com/docs/%C3%A9bauche", Fate.EXCLUDED),
        ("https://example.com/docs/photo.JPG", Fate.NOT_A_PAGE),
        ("https://example.com/docs/a/b/a/b/a/b/a/b/", Fate.TRAP),
    ],
)
def test_scope(url, fate):
    scope = Scope(["https://example.com/docs/start.html"], "folder", "", "ébauche")
    assert (scope.skip_reason(Entry(url, depth=1)) or [None])[0] == fate


def test_which_addresses_are_public():
    private = ["127.0.0.2", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"]
    private += ["0.0.0.0", "224.0.0.1", "::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"]
    assert [address for address in private if is_public(address)] == []
    assert is_public("93.184.216.34")
    assert is_public("2606:2800:220:1::1")
