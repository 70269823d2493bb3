"""Machines, and the agents that measure on them."""
