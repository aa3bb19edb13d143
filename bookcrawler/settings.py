"""Project settings. docs/crawling.md explains them; `-s NAME=VALUE` changes one for a run."""

import os
from importlib.metadata import version

BOT_NAME = "bookcrawler"
SPIDER_MODULES = ["bookcrawler.spiders"]
NEWSPIDER_MODULE = "bookcrawler.spiders"
COMMANDS_MODULE = "bookcrawler.commands"

# Storage
DATA_DIR = "data"
FRONTIER_URL = os.environ.get("FRONTIER_URL", "")  # empty: SQLite in DATA_DIR
FRONTIER_LEASE = 60  # seconds that a silent worker keeps its hosts
FRONTIER_PATIENCE = 600  # seconds to wait for a database that has gone away

# Manners
USER_AGENT = f"bookcrawler/{version('bookcrawler')}"
CONTACT = os.environ.get("CONTACT", "")  # a URL or an e-mail address, added to the User-Agent
DOWNLOAD_DELAY = 0.5
DOWNLOAD_DELAY_JITTER = 0  # jitter would go below the minimum
DOWNLOAD_TIMEOUT = 20  # seconds of silence
BACKOFF_START = 2  # seconds; doubles with each failure in a row
BACKOFF_MAX_WAIT = 120  # a host that asks for a longer pause is left to a later run
ROBOTSTXT_MAX_AGE = 24 * 3600
COOKIES_ENABLED = False
# Without Scrapy's "Accept-Language: en", so that a site answers in its own language.
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
}
# For `scrapy shell` and `scrapy fetch`. Our spiders keep these two rules whatever is set here.
ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS_PER_DOMAIN = 1

# Freshness
REVISIT_AFTER = 7 * 24 * 3600
RETRY_FAILED_AFTER = 3600
REMOVAL_PATIENCE = 3 * 24 * 3600  # for how long a large share of a site has to stay missing

# Limits
DOWNLOAD_MAXSIZE = 32 * 1024 * 1024
DOWNLOAD_MAX_TIME = 900  # seconds for a download that keeps coming
RESPONSE_MAX_ACTIVE_SIZE = 128 * 1024 * 1024
URLLENGTH_LIMIT = 2000
REDIRECT_MAX_TIMES = 10
TRAP_LIMIT = 20  # pages that say the same thing, after which their links are left alone
RENDER_TIMEOUT = 120  # seconds for one page in the browser, its paced requests included

# DNS
TWISTED_DNS_RESOLVER = "scrapy.resolver.CachingHostnameResolver"  # the default knows no IPv6
DNSCACHE_MAX_AGE = 300

# Safety
ALLOW_PRIVATE_ADDRESSES = False
DOWNLOAD_VERIFY_CERTIFICATES = True
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Output
LOG_LEVEL = "WARNING"  # on the terminal; a crawl's log file gets INFO
LOG_ROOT_FORMATTER = "bookcrawler.reporting.log.RedactingFormatter"
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "bookcrawler.output.feeds.SpreadsheetSafeCsvExporter"}
