"""Migration readiness: from an inventory to a dated plan, priced by measurements."""
