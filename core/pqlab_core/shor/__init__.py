"""Shor's algorithm: its classical half, and what it would take on real keys."""
