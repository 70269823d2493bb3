"""Developer and packaging scripts. They use the standard library only."""
