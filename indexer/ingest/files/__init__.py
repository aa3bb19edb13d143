"""Find source files, open them and tell their formats."""
