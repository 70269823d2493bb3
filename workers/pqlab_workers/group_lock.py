"""Takes the machine locks of both agents of a group."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from pqlab_core.protocol import JobRole
from pqlab_workers.context import Peer, PeerSilentError
from pqlab_workers.machine.lock import lock_identity, machine_lock

_REPORT_SECONDS = 2


@contextmanager
def group_lock(peer: Peer, role: JobRole, report: Callable[[str], None]) -> Iterator[None]:
    """In an order that all groups agree on, so none deadlock. A shared lock is taken once."""

    def hear() -> dict[str, Any]:
        # No limit: if the other agent is gone, its lease lapses and this job is told to stop.
        while True:
            with suppress(PeerSilentError):
                return peer.receive(_REPORT_SECONDS)
            report("Waiting for the other agent")

    ours = lock_identity()
    peer.send({"lock": ours})
    theirs = str(hear()["lock"])
    goes_first = role == "client" if ours == theirs else ours < theirs
    with ExitStack() as held:
        if not goes_first:
            hear()
        if goes_first or ours != theirs:
            held.enter_context(machine_lock(report))
        peer.send({"locked": True})
        if goes_first:
            hear()
        yield
