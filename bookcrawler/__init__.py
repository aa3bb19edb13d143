"""Polite Scrapy spiders that export validated JSONL documents."""
