"""Slow answers, certificates, names and proxies, all on loopback."""

import json
import signal
import socket
import ssl
import subprocess

import pytest
from crawling import Site, finish, page, wait_for

RESOLVER = "mock_resolver.MockResolver"


def test_a_download_times_out_on_silence_and_a_slow_file_does_not_stop_its_host(site, crawler):
    site.pages = {
        "/steady": page("Steady", drip=0.1),
        "/endless": page("Endless", drip=0.3),
        "/stalled": page("Stalled", drip=5),
        "/silent": page("Silent", delay=5),
    }
    site.home(*site.pages, "/after")
    output = crawler.site(site.url, DOWNLOAD_TIMEOUT=0.7, DOWNLOAD_MAX_TIME=1.6)
    assert set(crawler.documents(site)) == {"/", "/steady", "/after"}
    assert "WARNING" not in output
    report = crawler.run("report")
    for reason in ("took over 1.6 s", "stalled for 0.7 s", "no answer in time"):
        assert reason in report


def test_a_site_is_not_asked_for_english(site, crawler):
    site.home()
    crawler.site(site.url)
    assert not any("Accept-Language" in seen.headers for seen in site.seen)


def test_the_shipped_and_the_systems_authorities_are_trusted(crawler, tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=start.test -addext"
    files = ["subjectAltName=DNS:start.test", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    crawler.settings["TWISTED_DNS_RESOLVER"] = RESOLVER
    with Site(tls=tls) as site:
        site.home()
        start = f"https://start.test:{site.server_port}/"
        assert "set SSL_CERT_FILE" in crawler.site(start, exits=1)
        crawler.environment = {"SSL_CERT_FILE": str(certificate)}
        assert "1 document stored" in crawler.site(start, crawl="system")
        assert "certificate is for another name" in crawler.site(site.url, exits=1)

        crawler.environment = dict.fromkeys(("SSL_CERT_FILE", "SSL_CERT_DIR"), "/nonexistent")
        (tmp_path / "certifi.py").write_text(f"def where(): return {str(certificate)!r}")
        monkeypatch.syspath_prepend(tmp_path)
        assert "1 document stored" in crawler.site(start, crawl="shipped")


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize("address", ["127.0.0.2", "::1"])
def test_a_watched_site_is_followed_to_its_new_address(site, crawler, address):
    if ":" in address and not has_ipv6():
        pytest.skip("there is no IPv6 on loopback")
    crawler.settings |= {"TWISTED_DNS_RESOLVER": RESOLVER, "DNSCACHE_MAX_AGE": 0.5}
    site.home()
    with Site(address, site.server_port) as new:
        new.home()
        start = f"http://start.test:{site.server_port}/"
        watcher = crawler.start("crawl", "site", start=start, watch=1, REVISIT_AFTER=0.2)
        wait_for(site.requested)
        (crawler.folder / "new.json").write_text(json.dumps({"start.test": address}))
        (crawler.folder / "new.json").rename(crawler.folder / "names.json")
        wait_for(new.requested)
        watcher.send_signal(signal.SIGINT)
        finish(watcher)


def test_a_proxy_looks_up_the_names_that_are_unknown_here(site, crawler):
    links = ["http://far.test/", "http://inside.test/", "http://wiki/", "http://nas.local/"]
    site.pages = {"http://home.test/": page("Home", *links)} | {url: page(url) for url in links}
    crawler.environment = {"http_proxy": site.url}
    output = crawler.site("http://home.test/", scope="web", TWISTED_DNS_RESOLVER=RESOLVER)
    assert set(crawler.documents()) == {"http://home.test/", "http://far.test/"}
    assert "private address 3" in output
