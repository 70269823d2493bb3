"""Installs and enrols a pqlab agent, or upgrades one. It needs only Python's standard library.

Each release goes in a folder of its own, and `current` moves to it last. So a failed upgrade
leaves the agent, its enrolment and its unsent results as they were.
"""

from __future__ import annotations

import argparse
import getpass
import hashlib
import json
import os
import platform
import shutil
import ssl
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path


class Server:
    def __init__(self, url: str, token: str, ca_pem: str | None) -> None:
        self.url, self.token, self.ca_pem = url.rstrip("/"), token, ca_pem

    def get(self, path: str) -> bytes:
        request = urllib.request.Request(f"{self.url}/api/agent{path}")
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        context = ssl.create_default_context(cadata=self.ca_pem)
        try:
            with urllib.request.urlopen(request, timeout=60, context=context) as response:
                return bytes(response.read())
        except urllib.error.HTTPError as error:
            is_ours = error.headers.get_content_type() == "application/json"
            sys.exit(f"pqlab: {json.load(error).get('detail') if is_ours else error}")
        except OSError as error:
            sys.exit(f"pqlab: cannot reach {self.url}: {getattr(error, 'reason', error)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", help="Without it, the enrolled agent is upgraded.")
    parser.add_argument("--ca-file", type=Path, help="The only CA to trust for that server.")
    default_home = os.environ.get("PQLAB_AGENT_HOME") or Path.home() / ".pqlab-agent"
    parser.add_argument("--home", type=Path, default=default_home)
    given = parser.parse_args()
    check_machine()
    home = given.home.resolve()
    server = invited(given.server, given.ca_file) if given.server else enrolled(home)
    release = install(server, home)
    if given.server:
        ca = ["--ca-file", str(given.ca_file)] if given.ca_file else []
        enrol = [str(release / "bin/pqlab"), "agent", "enrol", "--home", str(home), *ca]
        run([*enrol, "--server", server.url], server.token)
    make_current(home, release)
    print(f"Installed. Start or restart it with: {home}/current/bin/pqlab agent run --home {home}")


def check_machine() -> None:
    if sys.maxsize <= 2**32:
        sys.exit("pqlab: this system or its Python is 32-bit; the agent needs a 64-bit one")
    if sys.version_info < (3, 11):  # noqa: UP036  This script also meets older Pythons.
        sys.exit(f"pqlab: the agent needs Python 3.11 or later, not {platform.python_version()}")
    # By the kernel, since a Python built for an older macOS calls every later one 10.16.
    if platform.system() == "Darwin" and int(platform.release().partition(".")[0]) < 21:
        sys.exit("pqlab: the agent needs macOS 12 or later")


def invited(url: str, ca_file: Path | None) -> Server:
    token = getpass.getpass("Invitation token: ") if sys.stdin.isatty() else sys.stdin.readline()
    return Server(url, token.strip(), ca_file.read_text() if ca_file else None)


def enrolled(home: Path) -> Server:
    if not (file := home / "enrolment.json").exists():
        sys.exit(f"pqlab: {home} holds no enrolment; use the commands on the Agents page")
    saved = json.loads(file.read_text())
    return Server(saved["server_url"], saved["token"], saved["ca_pem"])


def install(server: Server, home: Path) -> Path:
    pins = {each["name"]: each["sha256"] for each in json.loads(server.get("/packages"))}
    sources = [name for name in pins if name.endswith(".tar.gz")]
    if not sources or "constraints.txt" not in pins:
        sys.exit(
            "pqlab: this server was built without the agent's packages; run `make build` there"
        )
    release = (
        home / "releases" / hashlib.sha256(repr(sorted(pins.items())).encode()).hexdigest()[:12]
    )
    if (release / ".complete").exists():
        return release
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if subprocess.run([sys.executable, "-m", "venv", "--clear", str(release)]).returncode:
        sys.exit("pqlab: Python's venv module is missing; run `sudo apt install python3-venv`")
    pip = [str(release / "bin/python"), "-m", "pip", "--disable-pip-version-check"]
    # Only wheels of the server's own version, whose name its source archive gives.
    prefix = sources[-1].removesuffix(".tar.gz") + "-"
    package = fitting_wheel([name for name in pins if name.startswith(prefix)], pip) or sources[-1]
    slow = "" if package.endswith(".whl") else ". No wheel fits this machine, so it is compiled"
    print(f"Installing {package}{slow}", flush=True)
    with tempfile.TemporaryDirectory(dir=home) as folder:
        for name in (package, "constraints.txt"):
            content = server.get(f"/packages/{name}")
            if hashlib.sha256(content).hexdigest() != pins[name]:
                sys.exit(f"pqlab: {name} did not arrive as the server described it; try again")
            Path(folder, name).write_bytes(content)
        run([*pip, "install", "--quiet", "-c", f"{folder}/constraints.txt", f"{folder}/{package}"])
    (release / ".complete").touch()
    return release


def fitting_wheel(names: list[str], pip: list[str]) -> str | None:
    report = subprocess.run([*pip, "debug", "--verbose"], capture_output=True, text=True).stdout
    supported = report.split()
    for name in names:
        python, abi, platforms = name.removesuffix(".whl").split("-")[-3:]
        if any(f"{python}-{abi}-{each}" in supported for each in platforms.split(".")):
            return name
    return None


def make_current(home: Path, release: Path) -> None:
    current, draft = home / "current", home / "current.new"
    previous = current.resolve()
    if previous == release:
        return
    draft.unlink(missing_ok=True)
    draft.symlink_to(release)
    draft.replace(current)
    # The previous one stays: an agent may still be running from it.
    for old in set(release.parent.iterdir()) - {release, previous}:
        shutil.rmtree(old, ignore_errors=True)


def run(command: list[str], given: str = "") -> None:
    environment = {**os.environ, "PQLAB_AGENT_ONLY": "1"}
    if code := subprocess.run(command, input=given, text=True, env=environment).returncode:
        sys.exit(code)


if __name__ == "__main__":
    main()
