"""The passes that follow the timing, each in processes of its own: memory, then energy."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from pqlab_core.catalog import Operation
from pqlab_core.primitives.row import MESSAGE_BYTES
from pqlab_core.resource_use import Memory
from pqlab_core.telemetry.window import Window, Work
from pqlab_workers.context import JobContext
from pqlab_workers.engine import Engine, EngineError, engine_path
from pqlab_workers.libraries.probe import Offer
from pqlab_workers.machine.cores import allowed_cores, on_one_core
from pqlab_workers.primitives.blocks import BLOCK_OPERATIONS, Costs
from pqlab_workers.primitives.repetition import patience_for
from pqlab_workers.sampling.loop import VoidRepetitionError

_THROUGH_PYTHON = "The interpreter's own memory would be counted. See the native library's row."
# What a contender's inputs may take to make. A quick one gets a whole block's variety.
_INPUTS_NS = 50e6
# Each fills 32 MiB of stack, beside what its algorithm needs.
_MOST_MEMORY_PROCESSES = 4


def peak_memory(
    costs: Mapping[Offer, Costs], context: JobContext
) -> dict[Offer, dict[Operation, Memory]]:
    """Nothing is timed here, so contenders run side by side, the slowest first."""
    offers = sorted(costs, key=lambda offer: -sum(costs[offer].values()))
    with ThreadPoolExecutor(min(len(allowed_cores()), _MOST_MEMORY_PROCESSES)) as pool:
        peaks = pool.map(lambda offer: _peak_memory(offer, costs[offer], context), offers)
        return dict(zip(offers, peaks, strict=True))


def _peak_memory(offer: Offer, costs: Costs, context: JobContext) -> dict[Operation, Memory]:
    operations = offer.algorithm.operations
    if offer.runtime == "python":
        return dict.fromkeys(operations, Memory.unmeasured(_THROUGH_PYTHON))
    try:
        with _prepared(offer, costs, context, _with_heap_counter()) as engine:
            patience = patience_for([offer])
            return {
                name: _memory(
                    engine.request("memory", patience, contender=offer.key, operation=name)
                )
                for name in operations
            }
    except EngineError as error:
        # The times stand: the fault may be the counter's, which no timed process had.
        return dict.fromkeys(
            operations, Memory.unmeasured(f"The memory pass failed: {error}"[:500])
        )


def energy_loops(
    offer: Offer, costs: Costs, context: JobContext, before_each: Callable[[str], None]
) -> dict[Operation, tuple[Window, Work]]:
    """Each operation alone for long enough that the sensor can see it."""
    monitor, loops = context.monitor, {}
    assert monitor.energy_seconds

    def repeat(operation: Operation, seconds: float) -> Work:
        patience = patience_for([offer]) + seconds / context.settings.hang_seconds
        ns = round(1e9 * seconds)
        reply = engine.request("repeat", patience, contender=offer.key, operation=operation, ns=ns)
        return Work(reply["operations"], cpu_seconds=reply["cpu_ns"] / 1e9)

    try:
        with on_one_core(), _prepared(offer, costs, context, {}) as engine:
            for name in offer.algorithm.operations:
                label = f"{offer.algorithm.name} {name} on {offer.implementation}"
                before_each(label)
                monitor.cool_down()
                repeat(name, monitor.lead_in_seconds)
                with monitor.window(label, "energy") as window:
                    work = repeat(name, monitor.energy_seconds)
                loops[name] = window, work
    except EngineError as error:
        raise VoidRepetitionError([offer], str(error)) from None
    if offer.source.has_changed():
        raise VoidRepetitionError([offer], "its library file was replaced during the job")
    return loops


@contextmanager
def _prepared(
    offer: Offer, costs: Costs, context: JobContext, environment: dict[str, str]
) -> Iterator[Engine]:
    """A process in which one checked block has made the inputs, and warmed the library up."""
    count = max(1, min(BLOCK_OPERATIONS, int(_INPUTS_NS / sum(costs.values()))))
    phases: dict[str, object] = {
        name: {"warmup": 0, "count": count} for name in offer.algorithm.operations
    }
    block = {"contender": offer.key, "message_bytes": MESSAGE_BYTES, **phases}
    with Engine(
        offer.runtime, context.settings.hang_seconds, context.cancel, environment=environment
    ) as engine:
        engine.request("open", contender=offer.key, parts=offer.parts)
        engine.request("run", patience_for([offer]), blocks=[block])
        yield engine


def _with_heap_counter() -> dict[str, str]:
    folder = engine_path().parent
    if sys.platform == "darwin":
        return {"DYLD_INSERT_LIBRARIES": str(folder / "libpqlab-heap.dylib")}
    # By search path, since LD_PRELOAD cannot hold a folder with a space in its name.
    search = filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")])
    return {"LD_PRELOAD": "libpqlab-heap.so", "LD_LIBRARY_PATH": ":".join(search)}


def _memory(reply: dict[str, int | None]) -> Memory:
    memory = Memory(peak_stack_bytes=reply["stack_bytes"], peak_heap_bytes=reply["heap_bytes"])
    if memory.peak_stack_bytes is None:
        memory.missing["peak_stack_bytes"] = "It is more than the 32 MiB that are watched."
    if memory.peak_heap_bytes is None:
        memory.missing["peak_heap_bytes"] = "The heap is counted only with glibc and on macOS."
    return memory
