"""The `primitives` workload: key generation, encapsulation and signing, one at a time."""
