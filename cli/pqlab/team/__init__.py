"""The team stack: PostgreSQL, Redis, the API and one agent."""
