"""Energy, heat and memory: the records, and the arithmetic that fills them."""
