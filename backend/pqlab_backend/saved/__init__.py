"""Comparisons kept as they were, each under a permanent link."""
