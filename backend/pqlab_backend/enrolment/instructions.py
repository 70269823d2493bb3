"""The commands that the Agents page shows for a new machine."""

import shlex
from urllib.parse import urlsplit

from pqlab_backend.enrolment.schemas import EnrolmentStep
from pqlab_core.addresses import is_loopback

_PQLAB = "~/.pqlab-agent/current/bin/pqlab"


def steps(server_url: str, ca_pem: str | None, token: str) -> list[EnrolmentStep]:
    server = shlex.quote(server_url)
    save_ca, curl_ca, installer_ca = "", "", ""
    if ca_pem:
        save_ca = f"cat > pqlab-ca.pem <<'END'\n{ca_pem.strip()}\nEND\n"
        curl_ca, installer_ca = " --cacert pqlab-ca.pem", " --ca-file pqlab-ca.pem"
    # `echo` is built into the shell, so no process list shows the token.
    install = (
        f"{save_ca}curl -fsS{curl_ca} -o pqlab-install.py {server}/api/agent/installer &&\n"
        f"echo {token} |\n"
        f"python3 pqlab-install.py --server {server}{installer_ca}"
    )
    return [
        EnrolmentStep(title="Install and enrol", commands=install),
        EnrolmentStep(title="Start it in this terminal", commands=f"{_PQLAB} agent run"),
        EnrolmentStep(title="Or get a systemd or launchd service", commands=f"{_PQLAB} agent unit"),
    ]


def notes(server_url: str) -> list[str]:
    url = urlsplit(server_url)
    said = [
        "The machine needs 64-bit Linux, or macOS 12 or later. It also needs "
        "curl, Python 3.11 or later with venv, and a package index for pip. If the server has no "
        "wheel for it, the installer builds one, which needs a C compiler and Rust."
    ]
    if is_loopback(url.hostname or ""):
        said.append(
            "This address works only on the server's own machine. For others, start the server "
            "with `--host 0.0.0.0`, or give `--url`."
        )
    elif url.scheme == "http":
        said.append("This is plain HTTP: anyone on the network can read the token. Use HTTPS.")
    return said
