"""Builds the parts of pqlab that are not Python, through a cache outside the checkout."""
