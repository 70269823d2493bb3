"""People: their accounts, sessions and API tokens, and what each role may do."""
