"""Array loops that run as plain Python for small jobs, and under Numba for large ones."""
