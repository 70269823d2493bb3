"""Results from files, stored as runs."""
