"""Rows and their raw samples."""
