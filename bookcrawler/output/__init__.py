"""The files of documents that a crawl writes."""
