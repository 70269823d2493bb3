"""Open pages, each polling what the real page polls. `{run}` is a run in progress."""

import random
from collections.abc import Callable

import httpx

from benchmarks.fleet_traffic import Traffic

# Seconds from each reply to the next request, as the dashboard's `refetchInterval`s have them.
_EVERY_PAGE = {"/warnings": 20.0}
_RUN_PAGE = {"/runs/{run}": 1.0, "/runs/{run}/measurements": 1.5}
_LIVE_COMPARE = {
    "/runs/{run}": 1.0,
    "/compare?run={run}&statistic=median": 2.0,
    "/compare/contenders?run={run}": 2.0,
}
_RUNS_PAGE = {"/runs?deleted=false&limit=25": 1.0}
_AGENTS_PAGE = {"/agents?with_revoked=true": 2.0, "/invitations": 2.0}
_NEW_RUN_PAGE = {"/agents": 3.0}
# It reads three machines' costs again when a run ends, which in a busy fleet means every 30 s.
# Its list of handshake scenarios is left out, since the last release has no such route.
_HOME_PAGE = {"/runs?limit=10": 3.0, "/agents": 3.0, "/compare/contenders": 30.0} | {
    f"/compare?kind={kind}&machine=lab-{number}": 30.0
    for kind in ("kem", "signature")
    for number in range(3)
}
# Of every ten dashboards.
PAGES = [
    *[_RUN_PAGE] * 3,
    *[_RUNS_PAGE] * 2,
    *[_HOME_PAGE] * 2,
    _LIVE_COMPARE,
    _AGENTS_PAGE,
    _NEW_RUN_PAGE,
]


def open_page(
    number: int, client: httpx.Client, traffic: Traffic, a_run: Callable[[int], int]
) -> None:
    def poll(path: str, seconds: float) -> None:
        traffic.closing.wait(random.Random(f"{number} {path}").uniform(0, seconds))
        while not traffic.closing.is_set():
            traffic.ask(client, path, path.format(run=a_run(number)))
            traffic.closing.wait(seconds)

    for path, seconds in (_EVERY_PAGE | PAGES[number % len(PAGES)]).items():
        traffic.start(poll, path, seconds)
