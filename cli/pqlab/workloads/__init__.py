"""A module per workload: its options, which `bench` and `submit` share, and its table."""

from pqlab.workloads.primitives import PRIMITIVES
from pqlab.workloads.tls import TLS

WORKLOADS = [PRIMITIVES, TLS]
