"""Studies, run on agents as ordinary runs."""
