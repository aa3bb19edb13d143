"""The `bookcrawler` command: Scrapy's command line with this project's settings."""

import os

from scrapy.cmdline import execute


def main() -> None:
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "bookcrawler.settings")
    execute()
