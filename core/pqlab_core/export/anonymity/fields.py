"""The fields that an anonymous copy has, and what becomes of each. Any other is left out."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any, get_args

from pydantic import BaseModel

from pqlab_core import measurement, resource_use
from pqlab_core.catalog.own import OwnAlgorithm
from pqlab_core.export.anonymity.aliases import WITHHELD, Aliases
from pqlab_core.host import Build, Host
from pqlab_core.polymul import rules
from pqlab_core.polymul.row import PolymulRow
from pqlab_core.polymul.spec import PolymulSpec
from pqlab_core.primitives.row import PrimitiveRow
from pqlab_core.primitives.spec import PrimitivesSpec
from pqlab_core.provenance import Source
from pqlab_core.shor.row import ShorOutcome, ShorRow
from pqlab_core.shor.spec import ShorSpec
from pqlab_core.spec import WorkloadSpec
from pqlab_core.ssh.spec import SshSpec
from pqlab_core.tls import row as tls
from pqlab_core.tls.handshake_spec import HandshakeSpec
from pqlab_core.tls.links import Link
from pqlab_core.tls.spec import Combination, TlsSpec
from pqlab_core.tls.timing import TlsTiming
from pqlab_core.workloads import ResultDocument

# It is given each item of a list, and never a null.
Rule = Callable[[Aliases, Any], Any]


def anonymous_fields(aliases: Aliases, record: BaseModel) -> dict[str, Any]:
    """To validate as the record's own type."""
    return {
        name: _applied(rule, aliases, getattr(record, name))
        for name, rule in rules_of(type(record)).items()
    }


@cache
def rules_of(model: type[BaseModel]) -> dict[str, Rule]:
    found: dict[str, Rule] = {}
    for base in reversed(model.__mro__):
        found |= _ALLOWED.get(base, {})
    # In the record's order, by which aliases are numbered.
    return {name: found[name] for name in model.model_fields if name in found}


def anonymous_samples(block: measurement.Samples) -> measurement.Samples:
    """For samples that are streamed apart from their row."""
    return measurement.Samples.model_construct(**anonymous_fields(Aliases(), block))


def _applied(rule: Rule, aliases: Aliases, value: Any) -> Any:
    if value is None or rule is _as_it_is:
        return value
    return [rule(aliases, e) for e in value] if isinstance(value, list) else rule(aliases, value)


def _as_it_is(_: Aliases, value: Any) -> Any:
    return value


def _numbered(kind: str) -> Rule:
    return lambda aliases, text: aliases.numbered(kind, text)


def _in_utc(_: Aliases, moment: datetime) -> datetime:
    """An offset tells where the machine stands."""
    return moment.astimezone(UTC) if moment.tzinfo else moment


def _missing(_: Aliases, reasons: Mapping[str, str]) -> dict[str, str]:
    """A reason may quote an error or a path."""
    return {name: WITHHELD for name in reasons if name in _FIELD_NAMES}


def _series(_: Aliases, series: Mapping[str, Any]) -> dict[str, Any]:
    return {name: values for name, values in series.items() if name in _SERIES}


def _failures(aliases: Aliases, counts: Mapping[str, int]) -> dict[str, int]:
    return {aliases.numbered("reason", reason): count for reason, count in counts.items()}


def _conditions(aliases: Aliases, conditions: Mapping[str, Any]) -> dict[str, Any]:
    """One that is not listed still tells rows apart, under an alias."""
    kept = {}
    for name, value in conditions.items():
        rule = _CONDITIONS.get(name, _numbered("value"))
        key = name if name in _CONDITIONS else aliases.numbered("condition", name)
        kept[key] = rule(aliases, value) if isinstance(value, str) else value
    return kept


def _each(rule: Rule, names: str) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule)


def _allow(
    plain: str = "",
    records: str = "",
    words: str = "",
    algorithms: str = "",
    libraries: str = "",
    **others: Rule,
) -> dict[str, Rule]:
    """`plain` fields hold numbers or fixed choices, and `records` have their own entries here."""
    return {
        **_each(_as_it_is, plain),
        **_each(anonymous_fields, records),
        **_each(Aliases.public_words, words),
        **_each(Aliases.algorithm, algorithms),
        **_each(Aliases.library, libraries),
        **others,
    }


_TIMES = "n mean_ns median_ns stdev_ns p95_ns p99_ns min_ns max_ns median_ci95_ns"
_SIZES = "public_key_bytes secret_key_bytes ciphertext_bytes shared_secret_bytes signature_bytes"
_LINK = "rtt_ms jitter_ms loss_percent loss_burst uplink_kbps downlink_kbps mtu initial_window"
_SPANS = " ".join(get_args(tls.Span))
_INTERFACES = _each(_numbered("interface"), "client_interface server_interface")

_CONDITIONS = (
    _allow(
        words=f"""{_LINK} network concurrency payload_bytes options transport chain message_bytes
        threads load_percent loaded_cores base form counting_qubits openssl_table quantity""",
        congestion=Aliases.congestion,
        issuers=Aliases.issuers,
        offered_sig=Aliases.algorithm,
        own_server=_numbered("server"),
        client_certificate=_numbered("certificate"),
        libraries="library stack server_stack",
    )
    | _INTERFACES
)

_ALLOWED: dict[type, dict[str, Rule]] = {
    ResultDocument: _allow(
        "format status",
        records="host spec measurements",
        error=Aliases.withheld,
        started_at=_in_utc,
        finished_at=_in_utc,
    ),
    Host: _allow(
        """logical_cores physical_cores allowed_cores cpu_quota_cores core_type clock_resolution_ns
        memory_bytes virtualised turbo""",
        words="architecture cpu_features os kernel board governor python pqlab",
        hostname=Aliases.host,
        # The one text that stays whole: the processor reports it, and no figure is read without it.
        cpu=_as_it_is,
    ),
    Build: _allow(
        words="""version sha256 source_sha256 compiler hash_backend aes_backend random_backend
            binding classical_half""",
        library=Aliases.library,
        conformance=Aliases.note,
        flags=Aliases.flags,
    ),
    WorkloadSpec: _allow("workload seed"),
    OwnAlgorithm: _allow(_SIZES, name=Aliases.algorithm),
    measurement.Measurement: _allow(
        f"workload status evidence method_version stop_reason {_TIMES}",
        records="repetitions telemetry warnings samples",
        error=Aliases.withheld,
        conditions=_conditions,
        missing=_missing,
    ),
    measurement.RepetitionSummary: _allow("index n mean_ns median_ns cpu_share other_load"),
    measurement.Samples: _allow("repetition ns cycles", others=_series),
    measurement.NoiseWarning: _allow(
        code=Aliases.warning_code, evidence=Aliases.withheld, remedy=Aliases.withheld
    ),
    resource_use.Telemetry: _allow(records="sides memory"),
    resource_use.DeviceUse: _allow(
        "side cpu_percent background_cores peak_celsius mean_mhz flags",
        records="energy",
        missing=_missing,
    ),
    resource_use.Energy: _allow(
        """evidence joules_per_operation net_joules_per_operation mean_watts peak_watts idle_watts
        standard_error_watts window_seconds operations readings""",
        words="sensor",
        leaves_out=Aliases.note,
        assumption=Aliases.note,
    ),
    resource_use.Memory: _allow("peak_stack_bytes peak_heap_bytes", missing=_missing),
    PrimitivesSpec: _allow(
        "iterations max_seconds",
        records="own_algorithms",
        libraries="implementations",
        algorithms="algorithms other_algorithms",
    ),
    PrimitiveRow: _allow(
        f"""operation ops_per_second mean_cycles median_cycles peak_memory_bytes generation
        standard_status security_category classical_bits {_SIZES} signature_varies
        mean_signature_bytes wire_bytes""",
        records="build source",
        words="code_path cycle_counter",
        algorithm=Aliases.algorithm,
        implementation=Aliases.library,
        notes=Aliases.note,
        family=Aliases.catalog_fact,
        revision=Aliases.catalog_fact,
        standard=Aliases.catalog_fact,
    ),
    Source: _allow("format line run", words="operation", algorithm=Aliases.printed_algorithm),
    Link: _allow(_LINK, name=Aliases.link, congestion=Aliases.congestion),
    HandshakeSpec: _allow(
        """rtts_ms losses_percent concurrency handshakes lanes timeout_seconds max_seconds
        two_agents""",
        records="links",
    )
    | _INTERFACES,
    TlsSpec: _allow(
        "transports chain staple intermediates mutual resumption hello_retry payloads_bytes",
        records="own_algorithms combinations",
        server=_numbered("server"),
        client_certificate=_numbered("certificate"),
        algorithms="kex sig root_sig intermediate_sigs",
        libraries="stacks server_stacks implementations",
    ),
    Combination: _allow(algorithms="kex sig"),
    SshSpec: _allow(algorithms="kex host_keys"),
    tls.HandshakeRow: _allow(
        """position transport chain_kind staple mutual resumption hello_retry network payload_bytes
        concurrency skipped attempted completed timed_out timeout_seconds lanes window_ns
        handshakes_per_second bytes_per_second client_cpu_ns server_cpu_ns client_handshake_cpu_ns
        server_handshake_cpu_ns emulator_cpu_ns client_bytes server_bytes client_total_bytes
        server_total_bytes segment_bytes client_hello_segments server_flight_bytes
        initial_window_bytes overflows_initial_window client_datagrams server_datagrams round_trips
        amplification_limited client_retransmissions server_retransmissions kernel_rtt_ns group_code
        signature_code""",
        records=f"link server_host flights emulation providers {_SPANS}",
        words="alternation cipher_suite",
        server=_numbered("server"),
        # It is a hash of a command, so it would confirm a guess at one.
        server_sha256=_numbered("command"),
        link_name=Aliases.link,
        congestion=Aliases.congestion,
        failures=_failures,
        by_repetition=_series,
        notes=Aliases.note,
        algorithms="kex sig chain",
        libraries="implementation stack server_stack",
        client_machine=Aliases.host,
        server_machine=Aliases.host,
    ),
    TlsTiming: _allow(
        f"""{_TIMES} q1_ns q3_ns whiskers_ns outliers mean_ci95_ns p95_ci95_ns
        median_over_repetitions_ns median_over_repetitions_ci95_ns"""
    ),
    tls.Flight: _allow("sender bytes"),
    tls.Emulation: _allow(
        """rtt_ns loss_percent packets lost_packets queue_drops mean_lateness_ns max_lateness_ns
        fell_behind"""
    ),
    tls.Provider: _allow(
        "side",
        records="build",
        words="code_path",
        algorithm=Aliases.algorithm,
        implementation=Aliases.library,
    ),
    PolymulSpec: _allow(
        "degrees methods loads threads load_cores iterations repetitions", records="rules"
    ),
    rules.RuleTable: _allow("hysteresis_percent", records="bands"),
    rules.RuleBand: _allow("free_cores from_degree", records="steps"),
    rules.RuleStep: _allow("from_load method"),
    PolymulRow: _allow(
        """method degree modulus threads load_percent loaded_cores achieved_load_percent
        contended_load_percent cost_ns cost_ci95_ns chosen_method""",
        records="build",
        words="code_path",
        notes=Aliases.note,
    ),
    ShorSpec: _allow("n a shots counting_qubits form"),
    ShorRow: _allow(
        """modulus base form shots counting_qubits qubits factors successes success_rate
        success_rate_ci95 theoretical_success_rate period suggested_base distinct_outcomes
        simulation_seconds""",
        records="outcomes",
        words="simulator",
        explanation=Aliases.withheld,
    ),
    ShorOutcome: _allow("value count expected_count phase candidate_period valid factors"),
}
_FIELD_NAMES = {name for each in _ALLOWED.values() for name in each}
_SERIES = {
    *tls.COST_FIELDS.values(),
    *(f"{span}{of}_ns" for span in _SPANS.split() for of in ("", "_median", "_mean", "_p95")),
}
