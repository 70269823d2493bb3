"""Times Python bindings, in a process that answers the same requests as the engine."""
