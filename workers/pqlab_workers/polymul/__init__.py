"""Times polynomial multiplication under background load."""
