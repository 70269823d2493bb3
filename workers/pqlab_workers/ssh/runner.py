"""Runs an SSH spec, with keys and configuration that live in a scratch folder."""

import tempfile
from functools import cached_property
from pathlib import Path

from pqlab_core.ssh.spec import SshSpec
from pqlab_core.tls.cell import OPENSSH, Cell, Role
from pqlab_core.tls.row import Provider
from pqlab_workers.context import JobContext
from pqlab_workers.engine import EngineError, UnsupportedError
from pqlab_workers.libraries.liboqs_build import UNREPORTED
from pqlab_workers.ssh import programs
from pqlab_workers.ssh.programs import Program
from pqlab_workers.tls.handshake_engine import Plan
from pqlab_workers.tls.replies import Certificates
from pqlab_workers.tls.runner import against_own_server, start_engine

_HOST = "pqlab"
# With no way to authenticate, nobody can log in through it.
_SERVER_SETTINGS = """\
PubkeyAuthentication no
PasswordAuthentication no
KbdInteractiveAuthentication no
LoginGraceTime 0
"""
# `-F` stops ssh from reading any other configuration, and these from reading any other file.
_CLIENT_SETTINGS = """\
ProxyCommand -
User pqlab
BatchMode yes
StrictHostKeyChecking yes
UpdateHostKeys no
GlobalKnownHostsFile /dev/null
IdentityAgent none
IdentityFile /dev/null
PubkeyAuthentication no
"""
_PROGRAMS: dict[Role, str] = {"client": "ssh", "server": "sshd"}


def run_ssh(spec: SshSpec, context: JobContext) -> None:
    with (
        tempfile.TemporaryDirectory(prefix="pqlab-ssh-") as scratch,
        start_engine(spec, context, hides_root=True) as engine,
    ):
        against_own_server(spec, context, engine, SshPlans(Path(scratch)))


class SshPlans:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._programs: dict[Role, Program] = {}

    def providers(self, role: Role, cell: Cell) -> list[Provider]:
        build = self._program(role, cell).build
        facts = {"side": role, "implementation": OPENSSH, "code_path": UNREPORTED, "build": build}
        return [Provider.model_validate(facts | {"algorithm": name}) for name in cell.algorithms]

    def exchange_ns(self, role: Role, cell: Cell) -> int:
        return round(1e9 * cell.crypto_seconds)

    def identity_name(self, role: Role, cell: Cell) -> str:
        return f"{role} {cell.sig}"

    def identity(self, role: Role, cell: Cell) -> Certificates:
        """Its root is the host's public key."""
        self._program(role, cell)
        if not (key := self._scratch / str(cell.sig)).exists():
            arguments = ["-q", *_key_type(str(cell.sig)), "-N", "", "-C", "", "-f"]
            done = programs.run(programs.locate("ssh-keygen"), *arguments, key)
            if done.returncode:
                raise EngineError(f"ssh-keygen said: {done.stderr.strip()[:300]}")
        return Certificates(root=Path(f"{key}.pub").read_bytes().hex(), work_ns=0)

    def server(self, cell: Cell, client_root: str | None) -> Plan:
        settings = self._write(f"sshd_config-{cell.position}", _SERVER_SETTINGS + _algorithms(cell))
        options = ["-i", "-e", "-f", settings, "-h", str(self._scratch / str(cell.sig))]
        return {"stack": _stack(self._program("server", cell), options)}

    def client(self, cell: Cell, root: str) -> Plan:
        key = " ".join(bytes.fromhex(root).decode(errors="replace").split()[:2])
        known = self._write(f"known_hosts-{cell.position}", f"{_HOST} {key}\n").replace("%", "%%")
        text = f'{_CLIENT_SETTINGS}{_algorithms(cell)}UserKnownHostsFile "{known}"\n'
        options = ["-F", self._write(f"ssh_config-{cell.position}", text), "-N", _HOST]
        return {"stack": _stack(self._program("client", cell), options)}

    def was_replaced(self, cell: Cell) -> bool:
        return any(program.has_changed() for program in self._programs.values())

    @cached_property
    def _known(self) -> set[str]:
        return programs.known_algorithms()

    def _program(self, role: Role, cell: Cell) -> Program:
        if role not in self._programs:
            self._programs[role] = Program.find(_PROGRAMS[role])
        program = self._programs[role]
        if lacking := [name for name in cell.algorithms if name not in self._known]:
            raise UnsupportedError(f"OpenSSH {program.build.version} has no {lacking[0]}")
        return program

    def _write(self, name: str, text: str) -> str:
        # In one step, since the last repetition's slowest connections may be reading it.
        (draft := self._scratch / f"{name}.new").write_text(text)
        path = draft.replace(self._scratch / name)
        return str(path)


def _algorithms(cell: Cell) -> str:
    """Each side offers one of each, so a finished exchange can have used no other."""
    return f"KexAlgorithms {cell.kex}\nHostKeyAlgorithms {cell.sig}\n"


def _stack(program: Program, options: list[str]) -> Plan:
    return {"kind": "openssh", "command": [str(program.path), *options]}


def _key_type(host_key: str) -> list[str]:
    if host_key.startswith("rsa"):
        return ["-t", "rsa", "-b", "3072"]
    if host_key.startswith("ecdsa"):
        return ["-t", "ecdsa", "-b", host_key[-3:]]
    return ["-t", host_key.removeprefix("ssh-").partition("@")[0]]
