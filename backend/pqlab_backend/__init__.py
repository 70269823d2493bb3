"""The HTTP service and the database, a folder per domain."""
