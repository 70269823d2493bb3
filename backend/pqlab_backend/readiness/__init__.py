"""The inventory, and its assessment against the archive."""
