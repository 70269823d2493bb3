"""The implementations on this machine, and what each turns out to offer."""
