"""Comparisons over the archive."""
