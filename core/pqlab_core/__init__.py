"""Specs, the result format, the algorithm catalog and statistics. No I/O."""

__version__ = "0.1.0"
