"""The undocumented parts of Scrapy and Twisted that the crawler leans on.

A crawl would go on without some of these, but without its trust store or its messages. If a test
here fails after an upgrade, adapt the file that it names before raising the version's ceiling.
"""

import inspect

from scrapy.commands import BaseRunSpiderCommand, crawl, runspider
from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.core.scraper import Scraper
from scrapy.extensions.feedexport import FeedExporter, FeedSlot
from scrapy.resolver import CachingHostnameResolver
from twisted.internet._sslverify import IOpenSSLTrustRoot


def parameters(function):
    return list(inspect.signature(function).parameters)


def names_used_by(function):
    return set(inspect.unwrap(function).__code__.co_names)


def test_for_reporting_commands():
    assert parameters(BaseRunSpiderCommand._run_crawler) == ["self", "spidercls", "opts"]
    assert parameters(BaseRunSpiderCommand._create_crawler) == ["self", "spidercls"]
    for command in crawl.Command, runspider.Command:
        assert "_run_crawler" in names_used_by(command.run)


def test_for_downloading_handler():
    assert "_contextFactory" in names_used_by(HTTP11DownloadHandler.__init__)
    assert "_contextFactory" in names_used_by(HTTP11DownloadHandler.download_request)
    assert "acceptableCiphers" in _ScrapyClientContextFactory()._get_cert_options_kwargs()
    assert list(IOpenSSLTrustRoot.names()) == ["_addCACertsToContext"]


def test_for_downloading_dns():
    assert "dnscache" in names_used_by(CachingHostnameResolver.resolveHostName)


def test_for_output_feeds():
    assert "slots" in names_used_by(FeedExporter._export_item)
    assert "slots" in names_used_by(FeedExporter.close_spider)
    assert "uri_template" in parameters(FeedSlot)


def test_for_middlewares_collect():
    assert parameters(Scraper.start_itemproc_async) == ["self", "item", "response"]
