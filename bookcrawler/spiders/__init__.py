"""The spiders. A new one is one more file here: see docs/spiders.md."""
