"""Reads a machine's power, heat and load while a job runs."""
