"""What can be asked for: algorithms, presets and limits."""
