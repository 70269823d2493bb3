"""The archive as a whole: opening it, backing it up and moving it."""
