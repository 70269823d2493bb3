"""The `pqlab` command, which wires the backend and the workers together."""
