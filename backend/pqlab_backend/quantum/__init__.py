"""What breaking a key would take on a quantum computer."""
