from contextlib import ExitStack

import pytest

from pqlab_core import catalog
from pqlab_workers.engine import Engine
from pqlab_workers.libraries.probe import Prober
from pqlab_workers.settings import OperatorSettings
from tests.support.libraries import recent_openssl


@pytest.fixture(scope="module")
def scheme():
    """`scheme(algorithm, implementation)` gives a function that calls one operation on bytes."""
    with ExitStack() as stack:
        probers, engines = {}, {}

        def open_scheme(algorithm, implementation):
            if implementation not in probers:
                recent = implementation == "recent-openssl"
                extra = {implementation: recent_openssl()} if recent else {}
                probers[implementation] = stack.enter_context(
                    Prober(OperatorSettings(libraries=extra))
                )
            prober = probers[implementation]
            offer = prober.offer(catalog.find(algorithm), prober.libraries[implementation])
            if offer.runtime not in engines:
                engines[offer.runtime] = stack.enter_context(Engine(offer.runtime, hang_seconds=60))
            engine = engines[offer.runtime]
            engine.request("open", contender=offer.key, parts=offer.parts)

            def call(operation, **inputs):
                given = {"operation": operation} | {
                    name: data.hex() for name, data in inputs.items()
                }
                reply = engine.request("call", contender=offer.key, call=given)
                return {
                    name: bytes.fromhex(value) if isinstance(value, str) else value
                    for name, value in reply.items()
                }

            return call

        yield open_scheme
