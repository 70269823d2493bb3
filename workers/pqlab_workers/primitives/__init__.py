"""The runner of the `primitives` workload."""
