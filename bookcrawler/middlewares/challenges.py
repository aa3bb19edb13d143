"""Recognise a bot challenge, whatever its status, and leave the host rather than answer it."""

import re

from scrapy.http import Response, TextResponse
from selectolax.lexbor import LexborHTMLParser

from bookcrawler.component import Component
from bookcrawler.frontier import Fate
from bookcrawler.middlewares.backoff import retry_after
from bookcrawler.scheduling.visit import Verdict, header, visit_of

# Markup that only the interstitials have. The scripts that vendors add to ordinary pages, and
# the captcha of a contact form, are left out on purpose.
_MARKUP = re.compile(
    r"_cf_chl_opt|cf-browser-verification|id=.challenge-(?:running|form)|id=.cf-error-details"
    r"|captcha-delivery\.com|id=.px-captcha|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)"
    r"|anubis_challenge|ddos-guard/js-challenge|sucuri_cloudproxy_js|window\.gokuProps"
    r"|/_fs-ch-|/\.well-known/sgcaptcha|errors/validateCaptcha"
)
_TITLE = re.compile(
    r"<title[^>]*>\s*(?:just a moment|one moment|one more step|please wait|attention required"
    r"|access denied|access to this page|pardon our interruption|are you a (?:robot|human)"
    r"|(?:human|bot|robot|security|browser) (?:check|verification)|(?:please )?verif|captcha"
    r"|checking your browser|making sure you|ddos)",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    r"checking (?:your browser|if the site)|enable (?:javascript|js) and cookies|unusual traffic"
    r"|you(?: are|.re| were) (?:not )?(?:an? )?(?:human|robot|bot)\b|you have been blocked"
    r"|(?:complete|solve) the (?:captcha|security check)|press (?:&|and) hold|is being verified",
    re.IGNORECASE,
)
_MAX_BYTES = 200_000
_MAX_TEXT = 1500  # characters; an article about such pages has more to say


def is_challenge(response: Response) -> bool:
    if header(response, "cf-mitigated") == "challenge" or header(response, "x-amzn-waf-action"):
        return True
    if not isinstance(response, TextResponse) or len(response.body) > _MAX_BYTES:
        return False
    if response.status >= 500 and "cf-error-details" in response.text:
        return False  # Cloudflare's word that the site behind it is down
    marked = _MARKUP.search(response.text)
    if not marked and not _TITLE.search(response.text):
        return False
    tree = LexborHTMLParser(response.text)
    tree.strip_tags(["script", "style"])
    text = " ".join(tree.body.text(separator=" ").split()) if tree.body else ""
    if len(text) > _MAX_TEXT:
        return False
    if marked:  # A page that shows the markup as text is about challenges, and is none itself.
        return not _MARKUP.search(text)
    return bool(_DEMAND.search(text))


class Challenges(Component):
    def process_spider_input(self, response: Response) -> None:
        if is_challenge(response):
            lease = visit_of(response).lease
            lease.pause = retry_after(response)
            lease.stop = "it answers with a bot challenge; ask its owner to let the crawler in"
            raise Verdict(Fate.CHALLENGED, f"served with HTTP {response.status}")
