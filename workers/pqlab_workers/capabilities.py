"""Finds what this machine can do, for `pqlab doctor` and for the agent's hello."""

from collections.abc import Callable

from pqlab_core.capability import Capability
from pqlab_workers.machine import steadiness
from pqlab_workers.settings import OperatorSettings
from pqlab_workers.shor import capability as shor
from pqlab_workers.telemetry.probe import sensor_capabilities
from pqlab_workers.tls.capabilities import tls_capabilities

PROBES: list[Callable[[OperatorSettings], list[Capability]]] = [
    steadiness.probe,
    sensor_capabilities,
    tls_capabilities,
    shor.probe,
]


def capabilities(settings: OperatorSettings) -> list[Capability]:
    return [found for probe in PROBES for found in probe(settings)]
