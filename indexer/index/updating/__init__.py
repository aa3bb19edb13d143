"""The work that a transaction does: follow the sources, add documents and undo edits."""
