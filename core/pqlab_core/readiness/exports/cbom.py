"""The inventory as a CycloneDX 1.6 CBOM: an application for each system, holding its assets."""

import json
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import uuid4

from pqlab_core import __version__
from pqlab_core.catalog import ALGORITHMS
from pqlab_core.json_pieces import json_array
from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.algorithms.oids import OIDS
from pqlab_core.readiness.inventory import WRITTEN_FACTS, Asset, System
from pqlab_core.readiness.results import Assessment, SystemAssessment
from pqlab_core.readiness.verdicts import asset_status

Json = dict[str, Any]

_OID_OF = {name: oid for oid, name in reversed(OIDS.items()) if name in ALGORITHMS}


def as_cbom(assessment: Assessment, systems: Sequence[System]) -> Iterator[bytes]:
    assessed = {each.name: each for each in assessment.systems}
    dependencies: list[bytes] = []
    components = (
        _text(_system(f"system-{number}", system, assessed[system.name], dependencies))
        for number, system in enumerate(systems, 1)
    )
    head = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "serialNumber": uuid4().urn,
        "version": 1,
        "metadata": {
            "tools": {
                "components": [{"type": "application", "name": "pqlab", "version": __version__}]
            },
            "properties": _properties(
                policy=assessment.policy.name,
                quantum_year=assessment.quantum_year,
                assessed=assessment.today,
            ),
        },
    }
    yield _text(head)[:-1] + b',"components":'
    yield from json_array(components)
    yield b',"dependencies":'
    yield from json_array(dependencies)
    yield b"}"


def _text(value: Json) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _properties(**facts: object) -> list[Json]:
    return [
        {"name": f"pqlab:{name}", "value": str(each)}
        for name, value in facts.items()
        for each in (value if isinstance(value, list) else [value])
        if each is not None
    ]


def _system(
    ref: str, system: System, assessed: SystemAssessment, dependencies: list[bytes]
) -> Json:
    # An asset that is not itself one algorithm points to a component for each that it uses.
    shared: dict[str, str] = {}
    assets = []
    for number, asset in enumerate(system.assets, 1):
        assets.append(_asset(f"{ref}/asset-{number}", asset))
        if asset.kind != "algorithm" or len(asset.algorithms) != 1:
            used = [
                shared.setdefault(name, f"{ref}/algorithm-{len(shared) + 1}")
                for name in asset.algorithms
            ]
            dependencies.append(_text({"ref": assets[-1]["bom-ref"], "dependsOn": used}))
    dependencies.append(_text({"ref": ref, "dependsOn": [each["bom-ref"] for each in assets]}))
    assets += [_component(at, name, _algorithm(name, None)) for name, at in shared.items()]
    facts = {name: system.as_written(name) for name in WRITTEN_FACTS}
    return {
        "type": "application",
        "bom-ref": ref,
        "name": system.name,
        "properties": _properties(
            system=system.name,
            **facts,
            key_exchange_verdict=assessed.key_exchange.state,
            authentication_verdict=assessed.authentication.state,
            deadline=assessed.roadmap.deadline,
        ),
        "components": assets,
    }


def _component(ref: str, name: str, crypto: Json) -> Json:
    return {"type": "cryptographic-asset", "bom-ref": ref, "name": name, "cryptoProperties": crypto}


def _asset(ref: str, asset: Asset) -> Json:
    crypto: Json = {"assetType": "related-crypto-material" if asset.kind == "key" else asset.kind}
    if asset.kind == "algorithm" and len(asset.algorithms) == 1:
        crypto = _algorithm(asset.algorithms[0], asset.role)
    elif asset.kind == "certificate" and (facts := asset.certificate):
        given = {
            "subjectName": facts.subject,
            "issuerName": facts.issuer,
            "notValidAfter": facts.not_after and f"{facts.not_after}T23:59:59Z",
        }
        crypto["certificateProperties"] = {name: value for name, value in given.items() if value}
    properties = _properties(
        key=asset.key,
        algorithm=asset.algorithms,
        role=asset.role,
        incomplete=asset.incomplete or None,
        source=asset.source,
        location=asset.location,
        quantum_status=asset_status(asset),
    )
    return _component(ref, asset.name, crypto) | {"properties": properties}


def _algorithm(name: str, role: str | None) -> Json:
    identity = identify(name)
    name, details = identity.name, dict[str, object](parameterSetIdentifier=identity.name)
    signs = "authentication" in identity.roles and role == "authentication"
    if identity.status == "hybrid":
        details["primitive"] = "combiner"
    elif identity.public_key and (signs or identity.roles == ("authentication",)):
        details["primitive"] = "signature"
    elif identity.public_key:
        agrees = identity.family in ("ECDH", "DH", "MQV")
        classical = "key-agree" if agrees else "pke"
        details["primitive"] = "kem" if identity.status == "safe" else classical
    if identity.status == "vulnerable":
        details["nistQuantumSecurityLevel"] = 0
    elif name in ALGORITHMS:
        details["nistQuantumSecurityLevel"] = ALGORITHMS[name].security_category
    oid = {"oid": _OID_OF[name]} if name in _OID_OF else {}
    return {"assetType": "algorithm", "algorithmProperties": details, **oid}
