"""What Readiness says that a change costs is what a fresh measurement of that change finds."""

import base64
import math
import os
import time
from collections.abc import Iterator
from typing import NamedTuple
from unittest.mock import patch

import httpx

from benchmarks.report import Result, bench_document
from benchmarks.servers import served
from pqlab_backend.readiness.schemas import SystemPage
from pqlab_core.inference import Ratio
from pqlab_core.readiness.pricing.cost import Price
from pqlab_core.readiness.results import SystemAssessment
from pqlab_core.tls.row import HandshakeRow
from pqlab_core.units import duration
from tools.test_programs import recent_openssh

MOST_BYTES_ERROR, MOST_TIME_ERROR = 0.02, 0.1
# The normal distribution's 99% over its 95%. Student's would be wider, and so easier to meet.
_TO_99_PERCENT = 2.576 / 1.960


class Case(NamedTuple):
    # Its Use, Key exchange, Authentication, Link and Software.
    facts: tuple[str, str, str, str, str]
    # The `pqlab bench` that measures it, but for the algorithms and the link.
    command: tuple[str, ...]


_OPENSSL = ("tls", "--stack=openssl-bundled")
CASES = {
    "TLS": Case(("tls", "X25519", "ECDSA-P256", "ideal", "OpenSSL 3.6"), _OPENSSL),
    "Mutual TLS": Case(
        ("sba", "X25519", "ECDSA-P256", "lte", "OpenSSL 3.6"), (*_OPENSSL, "--mutual")
    ),
    "QUIC": Case(("quic", "X25519", "ECDSA-P256", "normal", "rustls"), ("tls", "--transport=quic")),
    "SSH": Case(("ssh", "curve25519-sha256", "ssh-ed25519", "ideal", "OpenSSH 10.5"), ("ssh",)),
}


def run() -> Iterator[Result]:
    if not (openssh := recent_openssh()):
        raise SystemExit("OpenSSH 10 comes from conda-forge: install micromamba")
    with patch.dict(os.environ, PATH=os.pathsep.join([openssh, os.environ["PATH"]])):
        # One at a time, since a shared machine's speed drifts in the minutes that the others take.
        for name, case in CASES.items():
            with served() as (api, _):
                system = _priced_by_measure_all(api, name, case)
            yield from _against_a_fresh_run(system, case)


def _priced_by_measure_all(api: httpx.Client, name: str, case: Case) -> SystemAssessment:
    lines = ["Name,Use,Key exchange,Authentication,Link,Software", ",".join((name, *case.facts))]
    file = {"name": "systems.csv", "content": base64.b64encode("\n".join(lines).encode()).decode()}
    api.post("/readiness/imports", json={"files": [file]}).raise_for_status()
    for run in api.post("/readiness/measurements").raise_for_status().json()["run_ids"]:
        while api.get(f"/runs/{run}").json()["status"] in ("queued", "running"):
            time.sleep(2)
    [listed] = api.get("/readiness/portfolio").json()["systems"]
    page = api.get(f"/readiness/systems/{listed['id']}").content
    return SystemPage.model_validate_json(page).assessment


def _against_a_fresh_run(system: SystemAssessment, case: Case) -> Iterator[Result]:
    _, kex, sig, link, _ = case.facts
    new_kex, new_sig = (each.algorithm for each in system.recommendations)
    signatures = "--host-key" if case.command[0] == "ssh" else "--sig"
    choices = (f"--kex={kex},{new_kex}", f"{signatures}={sig},{new_sig}", f"--link={link}")
    document = bench_document(*case.command, *choices)
    rows = document.rows_of(HandshakeRow)
    positions = {(row.kex, row.sig): at for at, row in enumerate(rows)}
    today, advised = positions[kex, sig], positions[str(new_kex), str(new_sig)]
    fresh = {
        each.measure: each
        for each in document.comparisons
        if (each.row, each.baseline) == (advised, today)
    }
    assert system.cost and system.cost.wire_bytes.evidence == "measured"
    priced = system.cost.wire_bytes.value or 0
    added = (rows[advised].wire_bytes or 0) - (rows[today].wire_bytes or 0)
    yield Result(
        f"{system.name} on {link}, {new_kex} with {new_sig}: bytes",
        f"priced at {priced:+,.0f}, measured {added:+,}",
        f"within {MOST_BYTES_ERROR:.0%}",
        abs(priced / added - 1) <= MOST_BYTES_ERROR,
    )
    handshake = fresh[rows[advised].nearest("full_handshake")]
    yield _agreement("Its median", system.cost.median_ns, handshake)
    yield _agreement("Its p95", system.cost.p95_ns, handshake.p95)
    yield _agreement("Its server CPU", system.cost.server_cpu_ns, fresh["server_cpu"])


def _agreement(what: str, price: Price, fresh: Ratio | None) -> Result:
    assert price.value is not None and fresh and fresh.difference_ns is not None
    gap = price.value - fresh.difference_ns
    # Each interval counts by its side that faces the other figure.
    reach = _TO_99_PERCENT * math.hypot(
        price.ci95[gap < 0] - price.value if price.ci95 else 0,
        fresh.difference_ci95_ns[gap > 0] - fresh.difference_ns if fresh.difference_ci95_ns else 0,
    )
    return Result(
        what,
        f"priced at {price.text}, measured {duration(fresh.difference_ns)}: "
        f"{duration(abs(gap))} apart, give or take {duration(reach)}",
        f"within {MOST_TIME_ERROR:.0%}, or the 99% interval",
        abs(gap) <= max(reach, MOST_TIME_ERROR * abs(fresh.difference_ns)),
    )
