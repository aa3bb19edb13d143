"""What a crawl tells its user."""
