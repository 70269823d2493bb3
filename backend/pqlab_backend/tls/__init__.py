"""What the TLS lab offers, what a run would take, and what it found."""
