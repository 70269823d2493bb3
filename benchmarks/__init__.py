"""Speed targets, each measured side by side in one run. Run them on a quiet machine."""
