"""Reads results that were measured elsewhere, by pqlab or by another tool."""
