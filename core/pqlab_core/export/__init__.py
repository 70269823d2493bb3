"""Results as tables, text and bundles, fit for a paper."""
