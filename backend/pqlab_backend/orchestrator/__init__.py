"""Chooses a multiplication method for an agent, from what that agent has measured."""
