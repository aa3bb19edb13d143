"""The pages, rendered on the server: their routes, and what they show."""
