"""What a search gives back: hits, passages, snippets and explanations."""
