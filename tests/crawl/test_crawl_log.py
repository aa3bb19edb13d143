"""What Scrapy itself would write to the log."""

import logging

from crawling import Answer, page
from scrapy.settings import Settings

from bookcrawler.reporting.log import RedactingFormatter


def test_secrets_reach_neither_the_log_nor_the_terminal(site, crawler):
    site.pages = {"/big": Answer("x" * 5000), "/broken": Answer(headers={"Content-Length": 99})}
    site.pages["/"] = page("Home", "/big?page=2&access_token=s3cret", "/broken?api_key=s3cret")
    crawler.settings |= {
        "DOWNLOAD_MAXSIZE": 2000,
        "HTTPAUTH_USER": "ann",
        "HTTPAUTH_PASS": "s3cret and " * 20,
        "HTTPAUTH_DOMAIN": "127.0.0.1",
        "EDITOR": "ftp://ann:s3cret@files.test/",
    }
    output = crawler.site(f"{site.url}/?access_token=s3cret")
    [log] = crawler.data.glob("logs/*.log")
    debugging = crawler.site(f"{site.url}/?access_token=s3cret", "-L", "DEBUG", refresh=1)
    assert "/big?page=2&access_token=s3cret" in site.requested()
    for text in log.read_text(), debugging:
        assert f"{site.url}/big?page=2>" in text
        assert "s3cret" not in text + output
    assert "'HTTPAUTH_PASS': '***',\n 'HTTPAUTH_USER'" in debugging


def test_a_log_line_cannot_steer_the_terminal():
    record = logging.makeLogRecord({"msg": "Dropped: \x1b[2Jtitle", "spider": "site"})
    assert RedactingFormatter(Settings()).format(record).endswith("Dropped:  [2Jtitle")
