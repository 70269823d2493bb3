"""Runs TLS cells: on this machine, with a second agent, or against a site."""
