"""Which page is fetched next, and what is recorded of it afterwards."""
