"""Runs: what users submit, watch, cancel, find again and delete."""
