"""Read an e-mail message. Its attachments are only named."""

import email.policy
from dataclasses import replace
from html import escape

from w3lib.encoding import html_to_unicode

from bookcrawler.extraction.html import extract_html
from bookcrawler.extraction.page import Page


def extract(data: bytes) -> Page:
    message = email.message_from_bytes(
        data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
    )
    lines = [str(message[name] or "") for name in ("from", "to", "cc")]
    lines += (part.get_filename("") for part in message.iter_attachments())
    html = ""
    if body := message.get_body(("html", "plain")):
        content = body.get_payload(decode=True)
        assert isinstance(content, bytes)
        _, html = html_to_unicode(f"charset={body.get_content_charset('utf-8')}", content)
        if body.get_content_subtype() != "html":
            html = f"<pre>{escape(html)}</pre>"
    heads = "".join(f"<p>{escape(line)}</p>" for line in lines)
    page = extract_html(html + heads, "", whole=True, links=False)
    sent = getattr(message["date"], "datetime", None)
    return replace(
        page, title=str(message["subject"] or "").strip(), date=sent and sent.isoformat()
    )
