"""How the service itself is doing: its log events, metrics and warnings."""
