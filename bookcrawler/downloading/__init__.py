"""How bytes are fetched: DNS, certificates, time limits and the browser."""
