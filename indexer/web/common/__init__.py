"""What the API and the pages share: the served index, access to it, and answers."""
