from crawl_fixtures import crawler, postgres, site  # noqa: F401
