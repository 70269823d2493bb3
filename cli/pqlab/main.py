"""The entry point, and the one place that turns errors into exit codes."""

import gc
import logging
import os
import sys

import click

from pqlab.commands.agent import agent
from pqlab.commands.algorithms import algorithms
from pqlab.commands.archive import archive
from pqlab.commands.bench import bench
from pqlab.commands.bundle import bundle
from pqlab.commands.doctor import doctor
from pqlab.commands.gate import gate
from pqlab.commands.import_file import import_file
from pqlab.commands.readiness import readiness
from pqlab.commands.scan import scan
from pqlab.commands.serve import serve
from pqlab.commands.study import study
from pqlab.commands.submit import submit
from pqlab.commands.team import team
from pqlab.commands.user import user
from pqlab.terminal import fit_output_to_encoding
from pqlab_core import __version__
from pqlab_core.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pqlab")
def pqlab() -> None:
    """Measure what post-quantum cryptography costs on your hardware, and plan your migration.

    Start with `pqlab serve` for the dashboard, or with `pqlab bench primitives --suite quick`.
    """


for command in (
    agent,
    algorithms,
    archive,
    bench,
    bundle,
    doctor,
    gate,
    import_file,
    scan,
    serve,
    study,
    submit,
    readiness,
    team,
    user,
):
    pqlab.add_command(command)


def main() -> None:
    # NumPy's thread pool would spin on the cores that are being measured.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects that all live on, and the default would scan them again and again.
    gc.set_threshold(50_000)
    fit_output_to_encoding()
    try:
        sys.exit(pqlab.main(prog_name="pqlab", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(BAD_INPUT)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except InputError as error:
        _fail(str(error), BAD_INPUT, error.output)
    except OSError as error:
        _drop_unprintable_output()
        _fail(str(error), 1)
    except click.Abort:
        sys.exit(INTERRUPTED)


def _drop_unprintable_output() -> None:
    """Python would try again as it exits, and report that failure too."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, code: int, output: str = "") -> None:
    line = " ".join(message.split())
    # A server or an agent has a log by now, which may have to stay JSON.
    if (log := logging.getLogger("pqlab")).level != logging.NOTSET:
        log.error("%s", line)
    else:
        print(f"pqlab: {line}", *output.splitlines(), sep="\n", file=sys.stderr)
    sys.exit(code)
