"""Who may come in: the first user, roles, API tokens and rate limits."""
