"""How bytes are fetched: names, trust, time limits and the browser."""
