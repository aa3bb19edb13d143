"""Keep secrets and control characters out of the log, whichever library writes the line."""

import logging
import re

from scrapy import LogRootFormatter

from bookcrawler.urls import without_secrets
from bookcrawler.wording import printable

# Scrapy starts a log with the overridden settings. A long value goes on over indented lines.
_SECRET_SETTING = re.compile(r"('[A-Z_]+_(?:PASS|PASSWORD|TOKEN|ACCESS_KEY)': ).*(?:\n  .*)*")
_URL_PASSWORD = re.compile(r"(://[^/\s:@]*:)[^/\s]*@")  # as in the address of a proxy or a feed


class RedactingFormatter(LogRootFormatter):
    def format(self, record: logging.LogRecord) -> str:
        text = without_secrets(super().format(record))
        text = _SECRET_SETTING.sub(r"\1'***',", text)
        return printable(_URL_PASSWORD.sub(r"\1***@", text))
