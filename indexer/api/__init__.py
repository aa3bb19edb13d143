"""What `import indexer` shows."""
