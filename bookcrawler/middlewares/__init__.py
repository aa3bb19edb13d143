"""The crawler's policies, one to a file. spiders/base.py gives their order."""
