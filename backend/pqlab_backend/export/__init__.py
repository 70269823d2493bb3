"""Tables, methods and bundles to take away."""
