"""Split a delimited file into cells, and give the cells their types."""
