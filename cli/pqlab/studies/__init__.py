"""What `pqlab study` does: reading files, running here or on a server, and printing."""
