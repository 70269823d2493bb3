from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import Argument, Option

from pqlab.workloads.workload import Workload, trusting_the_user
from pqlab_core import units
from pqlab_core.errors import InputError

if TYPE_CHECKING:
    from pqlab_core.workloads import ResultDocument


def _spec_fields(**given: Any) -> dict[str, Any]:
    from pqlab_workers.certificates import read_pem

    listed = [each for path in given["targets"] for each in _endpoints_of(path)]
    fields = {"endpoints": [*given["endpoints"], *listed], "http_head": given["http_head"]}
    if given["ca"]:
        fields["ca_pem"] = read_pem(Path(given["ca"]))
    if given["give_up_after"]:
        fields["timeout_seconds"] = units.parse_seconds(given["give_up_after"])
    return fields


def _endpoints_of(path: str) -> list[str]:
    from pqlab_core.decoding import decode
    from pqlab_core.scan.spec import MAX_LIST_CHARACTERS
    from pqlab_core.scan.targets import endpoints_in

    with click.open_file(path, "rb") as file:
        data = file.read(MAX_LIST_CHARACTERS + 1)
    try:
        if len(data) > MAX_LIST_CHARACTERS:
            raise InputError(f"the file is over the limit of {MAX_LIST_CHARACTERS:,} bytes")
        if not (found := endpoints_in(decode(data)[0])):
            raise InputError("the file lists no endpoint")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return found


def _print_results(document: "ResultDocument") -> None:
    from pqlab.tables.scan import print_results

    print_results(document)


SCAN = Workload(
    name="scan",
    help="Find what cryptography your TLS and SSH servers accept.\n\n"
    "An endpoint is HOST:PORT, or starts with ssh://, smtp://, imap://, pop3:// or postgres://.",
    options=[
        Argument(["endpoints"], nargs=-1, metavar="HOST:PORT..."),
        Option(
            ["--targets"],
            type=click.Path(exists=True, dir_okay=False, allow_dash=True),
            multiple=True,
            help="Read more endpoints from this list or table. Can be repeated.",
        ),
        Option(
            ["--ca"],
            metavar="FILE",
            help="Verify certificate chains against the CAs in this PEM file, instead of "
            "the system's roots.",
        ),
        Option(
            ["--give-up-after"],
            metavar="TIME",
            help="How long to wait for each answer from a server.  [default: 5s]",
        ),
        Option(
            ["--http-head"],
            is_flag=True,
            help="Also send each TLS server a HEAD request, to learn its software.",
        ),
    ],
    spec_fields=_spec_fields,
    print_results=_print_results,
    prepare_here=lambda _spec, settings, _given: trusting_the_user(settings),
)
