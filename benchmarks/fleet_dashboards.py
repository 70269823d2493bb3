"""Open pages, each polling what the real page polls. `{run}` is a run in progress."""

import random
import time
from collections.abc import Callable

import httpx

from benchmarks.fleet_traffic import Traffic

# Seconds from each reply to the next request, as the dashboard's `refetchInterval`s have them.
_RUN_PAGE = {"/runs/{run}": 0.5, "/runs/{run}/measurements": 1, "/runs/{run}/timelines": 3}
_LIVE_COMPARE = {"/runs/{run}": 0.5, "/compare?run={run}": 2, "/compare/contenders?run={run}": 2}
_RUNS_PAGE = {"/runs?limit=25": 1.0}
_AGENTS_PAGE = {"/agents?with_revoked=true": 2.0, "/invitations": 2.0}
_NEW_RUN_PAGE = {"/agents": 3.0}
# Of every ten dashboards.
PAGES = [*[_RUN_PAGE] * 4, *[_RUNS_PAGE] * 3, _LIVE_COMPARE, _AGENTS_PAGE, _NEW_RUN_PAGE]


def open_page(
    number: int, client: httpx.Client, traffic: Traffic, a_run: Callable[[int], int]
) -> None:
    def poll(path: str, seconds: float) -> None:
        time.sleep(random.Random(f"{number} {path}").uniform(0, seconds))
        while not traffic.closing.is_set():
            traffic.ask(client, path, path.format(run=a_run(number)))
            traffic.closing.wait(seconds)

    for path, seconds in PAGES[number % len(PAGES)].items():
        traffic.start(poll, path, seconds)
