"""Main-text extraction on real pages."""

import gzip
import json
import re
from collections import Counter
from pathlib import Path
from statistics import mean

import pytest
from parsel import Selector

from bookcrawler.extraction import extract_html

ARTICLES = Path(__file__).resolve().parents[3] / "shared/data/extraction"
PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")


def shingles(text):
    words = re.findall(r"\w+", text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


@pytest.mark.skipif(not ARTICLES.is_dir(), reason="needs ../shared/data/extraction")
def test_f1_on_news_articles():
    precisions, recalls = [], []
    for name, truth in json.loads((ARTICLES / "ground-truth.json").read_bytes()).items():
        html = gzip.decompress((ARTICLES / f"{name}.html.gz").read_bytes()).decode(errors="replace")
        found, wanted = (
            shingles(extract_html(html, truth["url"]).text),
            shingles(truth["articleBody"]),
        )
        common = (found & wanted).total()
        precisions.append(common / max(found.total(), 1))
        recalls.append(common / wanted.total())
    precision, recall = mean(precisions), mean(recalls)
    f1 = 2 * precision * recall / (precision + recall)
    print(f"precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}")
    assert f1 >= 0.94


@pytest.mark.skipif(not PYTHON_DOCS.is_dir(), reason="needs Debian's python3.11-doc")
def test_documentation_keeps_every_letter_of_its_body():
    """By another parser's reading of the body, less each page's table of its own headings."""
    paths = sorted(PYTHON_DOCS.glob("*/*.html"))[::5]
    assert paths
    for path in paths:
        html = path.read_text("utf-8")
        body = (
            "//div[@role='main']//text()[not(ancestor::nav or ancestor::script or ancestor::style)]"
        )
        wanted = re.sub(r"\W", "", "".join(Selector(html).xpath(body).getall()))
        assert re.sub(r"\W", "", extract_html(html, path.as_uri()).text) == wanted, path
