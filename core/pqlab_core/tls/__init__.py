"""The TLS handshake lab: what a run asks for, what it finds, and how that is read."""
