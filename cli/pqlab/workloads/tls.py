import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import Option

from pqlab.options import numbers, validated
from pqlab.workloads import scenario_options
from pqlab.workloads.scenario_options import Readers, read_names, read_singles, with_scenarios
from pqlab.workloads.workload import Workload, check_implementations, list_option, trusting_the_user
from pqlab_core import units
from pqlab_core.errors import InputError, unknown_name

if TYPE_CHECKING:
    from pqlab_core.tls.spec import TlsSpec
    from pqlab_workers.settings import OperatorSettings

_NAME_LISTS = {
    "kex": "kex",
    "sig": "sig",
    "stack": "stacks",
    "server_stack": "server_stacks",
    "transport": "transports",
    "impl": "implementations",
    "intermediate_sig": "intermediate_sigs",
}
_SINGLES: Readers = {
    "named_server": ("server", str),
    "named_client_cert": ("client_certificate", str),
    "intermediates": ("intermediates", int),
    **{name: (name, str) for name in ("root_sig", "chain")},
}
_FLAGS = ("mutual", "resumption", "hello_retry", "staple")
# Under this name `bench` keeps the files that it was given, for one run.
_GIVEN_CERTIFICATE = "command-line"
_NO_KEYS = "a run never carries a key. The operator names it in agent.toml, for --named-client-cert"


def _spec_fields(**given: Any) -> dict[str, Any]:
    from pqlab_core.tls.presets import SITE_GROUPS, find_preset
    from pqlab_core.tls.spec import MAX_PAYLOAD_BYTES

    _check_companions(given)
    preset = given["preset"]
    fields = find_preset(preset).spec.model_dump(exclude_unset=True) if preset else {}
    fields |= read_singles(given, _SINGLES) | read_names(given, _NAME_LISTS)
    if payloads := given["payload"]:
        sizes = numbers("--payload", payloads, units.parse_bytes, 0, MAX_PAYLOAD_BYTES)
        fields["payloads_bytes"] = sizes
    fields = with_scenarios(fields, given) | {flag: True for flag in _FLAGS if given[flag]}
    if given["client_cert"]:
        fields["client_certificate"] = _GIVEN_CERTIFICATE
    if given["server_command"] is not None:
        fields["server"] = _name_for(given["server_command"])
    if given["target"]:
        fields["target"] = _target(given)
    if "target" in fields or "server" in fields:
        return {"kex": SITE_GROUPS} | fields
    if "kex" not in fields or "sig" not in fields:
        raise InputError("give --kex and --sig, or --preset, --target or --server-command")
    return fields


def _check_companions(given: dict[str, Any]) -> None:
    def flag(name: str) -> str:
        return f"--{name.replace('_', '-')}"

    outside = ("target", "server_command")
    for name, needed in (
        *((each, outside) for each in ("ca", "path", "server_name")),
        ("client_cert", (*outside, "named_server")),
        ("client_key", ("client_cert",)),
    ):
        if given[name] and not any(given[each] for each in needed):
            raise InputError(f"{flag(name)} needs {' or '.join(map(flag, needed[:2]))}")
    for pair in (("server_command", "named_server"), ("client_cert", "named_client_cert")):
        if all(given[each] for each in pair):
            raise InputError(f"give {flag(pair[0])} or {flag(pair[1])}, not both")


def _name_for(command: str) -> str:
    from pqlab_workers.tls.server_command import program_of

    if not (program := program_of(command)):
        raise InputError("--server-command names no program")
    return re.sub(r"^[^a-z0-9]+|[^a-z0-9._-]", "", Path(program).name.lower())[:40] or "server"


def _target(given: dict[str, Any]) -> dict[str, Any]:
    from pqlab_core.tls.target import split_authority
    from pqlab_workers.certificates import read_pem

    host, port = split_authority(given["target"])
    fields = {"port": port, "path": given["path"], "server_name": given["server_name"]}
    fields |= read_singles(given, {"ca": ("ca_pem", lambda name: read_pem(Path(name)))})
    return {"host": host} | {name: value for name, value in fields.items() if value is not None}


def _trust_the_user(
    spec: "TlsSpec", settings: "OperatorSettings", given: dict[str, Any]
) -> "OperatorSettings":
    from pqlab_core.tls.cell import RUSTLS
    from pqlab_workers.libraries.registry import libraries
    from pqlab_workers.settings import ClientCertificate, ServerCommand

    check_implementations(spec, settings, given)
    stacks = [
        RUSTLS,
        *(name for name, each in libraries(settings).items() if each.kind == "openssl"),
    ]
    if unknown := [name for name in spec.stacks + spec.server_stacks if name not in stacks]:
        raise unknown_name("stack", unknown[0], stacks)
    settings = trusting_the_user(settings)
    tls = settings.tls

    def files(**options: str) -> dict[str, Path]:
        return {
            key: Path(given[name]).absolute() for key, name in options.items() if given.get(name)
        }

    if command := given.get("server_command"):
        page = {name: given[name] for name in ("server_name", "path") if given[name]}
        own = validated(
            ServerCommand, {"command": command, "folder": Path.cwd(), **files(ca="ca"), **page}
        )
        tls.servers = {str(spec.server): own}
    if certificate := files(cert="client_cert", key="client_key"):
        tls.client_certificates = {_GIVEN_CERTIFICATE: ClientCertificate(**certificate)}
    return settings


TLS = Workload(
    name="tls",
    help="Time TLS 1.3 and QUIC handshakes and downloads.\n\nGive --kex and --sig, or --preset, "
    "--target or --server-command. Every combination of the values that you list is measured.",
    options=[
        list_option("--kex", "A,B", "Key exchanges. `pqlab algorithms` lists them."),
        list_option("--sig", "C,D", "The certificates' signature algorithms."),
        Option(
            ["--preset"],
            help="A ready-made run: stacks, quick, matrix, links, quic, load, latency, loss or "
            "payload.",
        ),
        list_option(
            "--stack",
            "S,T",
            "TLS libraries: rustls, openssl, openssl-bundled or a registered OpenSSL.  "
            "[default: rustls]",
        ),
        list_option(
            "--server-stack", "S,T", "The server's TLS libraries.  [default: the client's]"
        ),
        list_option("--transport", "tcp,quic", "TLS over TCP, or QUIC.  [default: tcp]"),
        list_option("--impl", "I,J", "Libraries for rustls's post-quantum algorithms."),
        list_option("--payload", "244B,2MB", "What each connection downloads.  [default: 244B]"),
        Option(
            ["--chain"],
            metavar="KIND",
            help="The kind of chain: private, public (with SCTs) or mtc (a Merkle Tree "
            "Certificate).  [default: private]",
        ),
        Option(["--staple"], is_flag=True, help="The server staples an OCSP response."),
        Option(
            ["--intermediates"],
            type=int,
            help="The number of intermediate certificates.  [default: 1]",
        ),
        Option(["--root-sig"], metavar="C", help="The root's algorithm.  [default: the leaf's]"),
        list_option(
            "--intermediate-sig", "C,D", "The intermediates' algorithms, from the root down."
        ),
        Option(["--mutual"], is_flag=True, help="Use mutual TLS, with a client certificate chain."),
        Option(["--resumption"], is_flag=True, help="Time resumed handshakes."),
        Option(["--hello-retry"], is_flag=True, help="Force a HelloRetryRequest."),
        *scenario_options.OPTIONS,
        Option(["--target"], metavar="HOST:PORT", help="Measure a running site of your own."),
        Option(
            ["--server-command"],
            metavar="'CMD {host} {port}'",
            help="Start your own server, and measure it.",
        ),
        Option(
            ["--named-server"],
            metavar="NAME",
            help="Start a server that agent.toml names, and measure it.",
        ),
        Option(
            ["--ca"],
            metavar="FILE",
            help="The roots to trust for your site or server.  [default: the system's]",
        ),
        Option(["--path"], metavar="/PAGE", help="The page to download from your site or server."),
        Option(
            ["--server-name"],
            metavar="NAME",
            help="The name that its certificate must have.  [default: HOST, or localhost]",
        ),
        Option(
            ["--client-cert"], metavar="FILE", help="A client certificate chain to present to it."
        ),
        Option(
            ["--client-key"],
            metavar="FILE",
            help="That certificate's key, if it is in another file.",
        ),
        Option(
            ["--named-client-cert"],
            metavar="NAME",
            help="Present a client certificate that agent.toml names.",
        ),
    ],
    spec_fields=_spec_fields,
    print_results=scenario_options.print_results,
    prepare_here=_trust_the_user,
    only_here={
        "server_command": "a run never carries a command. The operator names the server in "
        "agent.toml, for --named-server",
        "client_cert": _NO_KEYS,
        "client_key": _NO_KEYS,
    },
    two_agent_fields={"two_agents": True},
)
