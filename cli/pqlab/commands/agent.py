import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from pqlab import options
from pqlab.commands.agent_libraries import add_library, remove_library
from pqlab_core.addresses import origin
from pqlab_core.errors import InputError

_broker = click.option(
    "--broker",
    metavar="URL",
    help="The address of Redis, if it differs from the one that the server gives.",
)


@click.group(commands=[add_library, remove_library])
def agent() -> None:
    """Enrol, run and configure this machine's agent.

    An agent runs a server's benchmarks. `pqlab bench` also uses the libraries registered here.
    """


@agent.command()
@click.option("--server", metavar="URL", required=True, help="The address of the server.")
@options.ca_file
@_broker
@options.agent_home
def enrol(server: str, ca_file: Path | None, broker: str | None, home: Path) -> None:
    """Enrol this machine with a server.

    Type or pipe in the token of an invitation, which an admin makes on the Agents page.
    """
    _enrol(home, server, options.secret("Invitation token"), ca_file, broker)


agent.add_command(click.Command("enroll", None, enrol.callback, enrol.params, hidden=True))


@agent.command()
@options.agent_home
@click.option(
    "--invitation-file",
    type=Path,
    help="If the agent is not enrolled yet, enrol it with the token in this file.",
)
@click.option(
    "--server", metavar="URL", help="The address of the server. --invitation-file needs it."
)
@options.ca_file
@_broker
@click.option(
    "--when-revoked",
    type=click.Choice(["fail", "stop", "wait"]),
    default="fail",
    show_default=True,
    help="What to do if an admin revokes the agent: exit with code 3 (fail), exit with code 0 "
    "(stop), or stay idle until it is enrolled again (wait).",
)
@options.log_format
@options.log_level
def run(
    home: Path,
    invitation_file: Path | None,
    server: str | None,
    ca_file: Path | None,
    broker: str | None,
    when_revoked: str,
    log_format: str,
    log_level: str,
) -> int:
    """Run the server's jobs until stopped or revoked."""
    from pqlab_core.protocol import REVOKED_EXIT_CODE, REVOKED_INVITATION
    from pqlab_workers.agent.home import is_enrolled, load_enrolment, take_over_unsent
    from pqlab_workers.agent.service import log_revoked, run_agent
    from pqlab_workers.logs import start_logging

    start_logging("pqlab agent", log_format, log_level)
    if invitation_file and not is_enrolled(home):
        if not server:
            raise InputError("--invitation-file needs --server")
        if (invitation := invitation_file.read_text(errors="replace")) == REVOKED_INVITATION:
            log_revoked("this agent")
            return _end_revoked(home, None, when_revoked)
        _enrol(home, server, invitation, ca_file, broker)
    moved = {"server_url": server and origin(server), "broker_url": broker}
    changes = {name: value for name, value in moved.items() if value}
    enrolment = load_enrolment(home)
    with suppress(OSError):  # A full disk must not keep it from running.
        take_over_unsent(enrolment)
    code = run_agent(enrolment.model_copy(update=changes))
    return _end_revoked(home, enrolment.token, when_revoked) if code == REVOKED_EXIT_CODE else code


def _end_revoked(home: Path, token: str | None, when_revoked: str) -> int:
    from pqlab_core.protocol import REVOKED_EXIT_CODE
    from pqlab_workers.agent.home import is_enrolled, load_enrolment

    if when_revoked == "wait":
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: sys.exit(0))
        while not is_enrolled(home) or load_enrolment(home).token == token:
            time.sleep(1)
    return REVOKED_EXIT_CODE if when_revoked == "fail" else 0


@agent.command()
@options.agent_home
def status(home: Path) -> int:
    """Show whether the agent is online.

    The exit code is 0 if the agent is running and its server answers, and 1 if not.
    """
    from pqlab_core.readiness.wording import counted
    from pqlab_workers.agent.home import load_enrolment, pulse_is_fresh

    enrolment = load_enrolment(home)
    online = pulse_is_fresh(enrolment)
    waiting = len(list(enrolment.state_dir.glob("outbox/*.json")))
    state = "online" if online else "offline"
    unsent = counted(waiting, "unsent upload")
    click.echo(f"{enrolment.name} is {state} at {enrolment.server_url}, and has {unsent}.")
    _list_kept(home)
    return int(not online)


@agent.command()
@click.option(
    "--kind",
    type=click.Choice(["systemd", "launchd"]),
    default="launchd" if sys.platform == "darwin" else "systemd",
    show_default=True,
    help="The service manager to write the file for.",
)
@options.agent_home
def unit(kind: str, home: Path) -> None:
    """Write a service file that starts the agent at boot.

    The command then prints how to install the file.
    """
    from pqlab.service_files import write_service_file
    from pqlab_workers.agent.home import load_enrolment

    load_enrolment(home)
    click.echo(write_service_file(kind, home))


@agent.command()
@options.agent_home
def upgrade(home: Path) -> int:
    """Install the server's version of pqlab.

    The enrolment and any unsent results are kept. Restart the agent afterwards.
    """
    from pqlab_workers.agent.client import RefusedError, ServerClient, UnreachableError
    from pqlab_workers.agent.home import load_enrolment

    try:
        installer = ServerClient(load_enrolment(home)).get("/installer")
    except (RefusedError, UnreachableError) as error:
        raise InputError(f"cannot fetch the installer: {error}") from None
    return subprocess.run([sys.executable, "-", "--home", home], input=installer).returncode


def _enrol(home: Path, server: str, token: str, ca_file: Path | None, broker: str | None) -> None:
    from pqlab_workers.agent import home as folder
    from pqlab_workers.agent.enrolment import ServerAccess

    access = ServerAccess(
        server_url=origin(server), token=token.strip(), ca_pem=options.read_ca(ca_file)
    )
    enrolment = folder.enrol(home, access, broker)
    click.echo(f"Enrolled as {enrolment.name} with {enrolment.server_url}.")
    for in_use in folder.take_over_unsent(enrolment):
        click.echo(
            f"The agent is still running as before, and has unsent results in {in_use}. Restart "
            "it; `pqlab agent status` then says how to import those that it did not deliver."
        )
    _list_kept(home)


def _list_kept(home: Path) -> None:
    from pqlab_workers.agent.home import load_enrolment
    from pqlab_workers.agent.kept_results import advice, kept_in

    enrolment = load_enrolment(home)
    for folder in kept_in(enrolment.state_dir):
        click.echo(f"No server accepted the results of an earlier job. {advice(folder, enrolment)}")
