"""`pqlab readiness` on 10,000 assets, and whether its time grows in step with their number."""

import json
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.report import PQLAB, Result
from pqlab_core.readiness.uses import USES

ASSETS = 10_000
TARGET_SECONDS = 3
GROWTH = 4
# A linear program takes 4 times as long, and a quadratic one 16.
TARGET_RATIO = 5
ROUNDS = 3
_EXCHANGES = ["X25519", "ECDH-P256", "X25519MLKEM768", "Kyber768", "RSA-2048"]
_SIGNATURES = ["ECDSA-P256", "RSA-2048", "RSA-3072", "Ed25519", "ML-DSA-65"]


def cbom(assets: int) -> str:
    """One system, of algorithms, keys and certificates that refer to each other."""
    names, components = _EXCHANGES + _SIGNATURES, []
    for at in range(assets):
        kind, details = [
            ("algorithm", {"algorithmProperties": {"primitive": "unknown"}}),
            (
                "related-crypto-material",
                {"relatedCryptoMaterialProperties": {"algorithmRef": f"r{at - 1}"}},
            ),
            (
                "certificate",
                {
                    "certificateProperties": {
                        "subjectName": f"CN=host{at}.example",
                        "subjectPublicKeyRef": f"r{at - 1}",
                        "signatureAlgorithmRef": f"r{at - 2}",
                    }
                },
            ),
        ][at % 3]
        components.append(
            {
                "type": "cryptographic-asset",
                "bom-ref": f"r{at}",
                "name": names[at % len(names)] if kind == "algorithm" else f"host{at}",
                "cryptoProperties": {"assetType": kind, **details},
                "evidence": {"occurrences": [{"location": f"src/file{at}.c", "line": at}]},
            }
        )
    return json.dumps({"bomFormat": "CycloneDX", "specVersion": "1.6", "components": components})


def sheet(assets: int) -> str:
    """A system for every two assets, each with its own dates, traffic and budgets."""
    draw = random.Random(1)
    lines = [
        "Name,Use,Key exchange,Authentication,Secrecy,Migration time,Daily handshakes,Byte budget"
    ]
    for at in range(assets // 2):
        choices = [draw.choice(each) for each in (list(USES), _EXCHANGES, _SIGNATURES)]
        numbers = [draw.randrange(most) for most in (30, 10, 10**7, 30_000)]
        lines.append(",".join(map(str, [f"System {at}", *choices, *numbers])))
    return "\n".join(lines)


def run() -> Iterator[Result]:
    makers: dict[str, Callable[[int], str]] = {"a CBOM": cbom, "a sheet of 5,000 systems": sheet}
    with tempfile.TemporaryDirectory() as scratch:
        for what, make in makers.items():
            paths = {n: Path(scratch, f"{n}") for n in (2, ASSETS, GROWTH * ASSETS)}
            for count, path in paths.items():
                path.write_text(make(count))
            rounds = [
                [seconds(path, count) for count, path in paths.items()] for _ in range(ROUNDS)
            ]
            start, small, large = (median(times) for times in zip(*rounds, strict=True))
            yield Result(
                f"readiness of {ASSETS:,} assets in {what}",
                f"{small:.2f} s, of which {start:.2f} s is start-up",
                f"under {TARGET_SECONDS} s",
                small < TARGET_SECONDS,
            )
            ratio = (large - start) / (small - start)
            yield Result(
                f"{GROWTH} times as many",
                f"{ratio:.2f} times as long, start-up aside",
                f"at most {TARGET_RATIO}",
                ratio <= TARGET_RATIO,
            )


def seconds(path: Path, assets: int) -> float:
    """The whole command, from its start to the last byte of its JSON."""
    started = time.monotonic()
    done = subprocess.run(
        [PQLAB, "readiness", path, "--format", "json"], check=True, capture_output=True
    )
    elapsed = time.monotonic() - started
    assert done.stdout.count(b'"incomplete":') == assets
    return elapsed
