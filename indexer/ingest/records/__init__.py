"""Make documents of records, whatever they were read from."""
