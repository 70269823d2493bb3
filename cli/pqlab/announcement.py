"""Tells whoever started a server where it is and how to get in."""

import html
import logging
import os
import stat
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fastapi import FastAPI

from pqlab import access_keys, certificates, owner_files
from pqlab_backend.accounts import setup_tokens, users
from pqlab_backend.accounts.owner import TOKEN_FILE
from pqlab_backend.kit.db import open_session
from pqlab_backend.settings import Settings
from pqlab_workers.files import write_private

log = logging.getLogger(__name__)


@contextmanager
def announced(app: FastAPI, local_url: str, ca_file: Path | None, browser: bool) -> Iterator[None]:
    """The server must run inside the block, for which its access key is published."""
    settings: Settings = app.state.settings
    data_dir, url = settings.data_dir, settings.public_url or local_url
    lines = [f"pqlab is at {url} (data in {data_dir}). Ctrl-C stops it."]
    if ca_file:
        digest = certificates.fingerprint(ca_file)
        lines.append(f"Browsers warn until they trust its CA: {ca_file}, SHA-256 {digest}")
    owner_files.close_databases_to_others(data_dir)
    with open_session(app.state.engine) as session:
        has_accounts = users.any_exist(session)
        if settings.requires_accounts and not has_accounts:
            token = setup_tokens.issue(session)
            lines.append(f"To make the first admin, use this set-up token: {token}")
    with ExitStack() as stack:
        link = url
        if not (settings.requires_accounts or has_accounts):
            # A browser keeps the fragment out of its requests and of any Referer.
            link = f"{url}/#token={owner_files.owner_token(data_dir)}"
            stack.enter_context(access_keys.published(data_dir, url, settings.access_key))
            lines.append(
                f"The page asks for the token in {data_dir / TOKEN_FILE}"
                if _others_read_the_output()
                else f"Open this link, and keep it to yourself: {link}"
            )
        print(*lines, sep="\n", flush=True)
        if settings.public_url and url.startswith("http:"):
            log.warning("Passwords and tokens will cross the network in the clear")
        if url.startswith("https:") and local_url.startswith("http:") and not settings.proxies:
            log.warning(
                "Give the reverse proxy's address with --proxy. Otherwise all users appear in the "
                "audit log under that address, and share one limit on failed sign-ins"
            )
        if browser and _someone_is_watching():
            stack.callback(_open_in_browser(link, data_dir).unlink, missing_ok=True)
        yield


def _others_read_the_output() -> bool:
    """It goes to systemd's journal, or to a file that other users can open."""
    output = os.fstat(sys.stdout.fileno())
    if os.environ.get("JOURNAL_STREAM") == f"{output.st_dev}:{output.st_ino}":
        return True
    if not (stat.S_ISREG(output.st_mode) and output.st_mode & 0o044):
        return False
    folders = Path(f"/dev/fd/{sys.stdout.fileno()}").resolve().parents
    return all(each.stat().st_mode & 0o011 for each in folders if each.exists())


def _someone_is_watching() -> bool:
    on_a_mac = sys.platform == "darwin" and "SSH_CONNECTION" not in os.environ
    has_display = on_a_mac or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    return has_display and sys.stdout.isatty()


def _open_in_browser(link: str, data_dir: Path) -> Path:
    """By way of a private file, since every user can list a browser's arguments."""
    page, target = data_dir / "open.html", html.escape(link)
    write_private(
        page,
        f'<!doctype html><meta http-equiv="refresh" content="0; url={target}">'
        f'<title>pqlab</title><a href="{target}">Open pqlab</a>\n',
    )
    # A browser named in BROWSER is waited for.
    threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
    return page
