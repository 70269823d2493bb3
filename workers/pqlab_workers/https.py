"""An HTTP client for a pqlab server, for agents and for `pqlab submit`."""

import ssl
from urllib.parse import urlsplit

import httpx

from pqlab_core.addresses import is_loopback
from pqlab_core.errors import InputError


def server_client(
    base_url: str, token: str | None, ca_pem: str | None, check_host_name: bool = True
) -> httpx.Client:
    if token is not None and not (token.isascii() and token.isprintable() and token):
        raise InputError("the token is empty or holds a character that no token has")
    try:
        context = ssl.create_default_context(cadata=ca_pem)
    except (ssl.SSLError, TypeError, ValueError):
        raise InputError("the CA file holds no certificate in PEM") from None
    context.check_hostname = check_host_name
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    url = urlsplit(base_url)
    authorization = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(
        base_url=base_url,
        headers={"Content-Type": "application/json", **authorization},
        timeout=httpx.Timeout(30, connect=3),
        verify=context,
        # HTTPS_PROXY, for a network that allows nothing else. A proxy never sees plain HTTP.
        trust_env=url.scheme == "https" and check_host_name and not is_loopback(url.hostname or ""),
    )


def problem_in(response: httpx.Response) -> tuple[str, str] | None:
    """The name and the detail of one of the server's own refusals."""
    try:
        problem = response.json()
        return str(problem["error"]), str(problem["detail"])
    except (ValueError, KeyError, TypeError):
        return None
