"""Runs: what users submit, watch and cancel."""
