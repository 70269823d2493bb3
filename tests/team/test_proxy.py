"""HTTPS beyond loopback, and whose X-Forwarded-For is believed."""

import re
import ssl
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from fastapi.responses import PlainTextResponse
from fastapi.testclient import TestClient

from pqlab import certificates
from pqlab.listener import ListenOptions, proxy_networks
from pqlab.team.stack import free_port
from pqlab_backend.kit.proxies import ProxyHeaders
from pqlab_backend.settings import Settings
from pqlab_core.errors import InputError
from tests.support.operator import started
from tests.support.people import PASSWORD
from tests.support.processes import PQLAB, wait_for
from tests.tls.needs import on_path

PROXY, OWNER, STRANGER = "127.0.0.2", "127.0.0.3", "127.0.0.4"
MANUAL = Path(__file__).parents[2] / "docs/deployment.md"
NGINX = """daemon off; master_process off; user daemon; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp;
    fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate {tls.certificate};
        ssl_certificate_key {tls.key};
        proxy_bind {proxy};
        {location}
    }}
}}
"""


def listening(host, url=None, proxies=(), https=False):
    return ListenOptions(host, 8443, url, https, None, None, proxy_networks(list(proxies)))


@pytest.mark.parametrize(
    ("options", "has_tls"),
    [
        (listening("127.0.0.1"), False),
        (listening("0.0.0.0"), True),
        (listening("::", "https://pqlab.lan:8443"), True),
        (listening("0.0.0.0", "https://pqlab.lan"), True),
        (listening("0.0.0.0", proxies=["10.0.0.5"]), False),
        (listening("0.0.0.0", proxies=["10.0.0.5"], https=True), True),
    ],
)
def test_beyond_loopback_it_serves_https_unless_a_proxy_does(options, has_tls, tmp_path):
    assert bool(options.tls(tmp_path)) == has_tls


def test_what_would_be_unsafe_is_refused(tmp_path):
    with pytest.raises(InputError, match="--url must start with https://"):
        listening("0.0.0.0", "http://pqlab.lan:8443").tls(tmp_path)
    for proxy, message in (("0.0.0.0/0", "anyone forge"), ("*", "not an IP address")):
        with pytest.raises(InputError, match=message):
            proxy_networks([proxy])


def test_with_no_proxy_named_no_caller_can_forge_its_address(server):
    forged = {"X-Forwarded-For": "203.0.113.7"}
    server.api.post("/invitations", json={"name": "pi"}, headers=forged).raise_for_status()
    assert server.get("/audit")["events"][0]["address"] == "127.0.0.1"


@pytest.mark.parametrize(
    ("peer", "hops", "secret", "client"),
    [
        ("127.0.0.1", "203.0.113.7", "right", "203.0.113.7"),
        ("::ffff:127.0.0.1", "[2001:db8::7]:4711", "right", "2001:db8::7"),
        ("127.0.0.1", "203.0.113.7", "", "127.0.0.1"),
        ("127.0.0.1", "203.0.113.7", "wrong", "127.0.0.1"),
        # A local user's own header, passed on by the real proxy.
        ("127.0.0.1", "203.0.113.7, 127.0.0.1", "right", "127.0.0.1"),
        ("198.51.100.1", "203.0.113.9, 203.0.113.7:4711, 198.51.100.2", "", "203.0.113.7"),
        ("198.51.100.1", "203.0.113.9, unknown", "", "198.51.100.1"),
        ("203.0.113.9", "203.0.113.7", "right", "203.0.113.9"),
    ],
)
def test_a_proxy_on_this_machine_is_known_by_its_secret(tmp_path, peer, hops, secret, client):
    """Nothing is connected to: the addresses are only written into the request."""

    async def app(scope, receive, send):
        await PlainTextResponse(scope["client"][0])(scope, receive, send)

    proxies = proxy_networks(["127.0.0.1", "198.51.100.0/24"])
    settings = Settings.from_environment(tmp_path, proxies=proxies, proxy_secret="right")
    caller = TestClient(ProxyHeaders(app, settings), client=(peer, 1))
    headers = {"X-Forwarded-For": hops, "X-Proxy-Secret": secret}
    assert caller.get("/", headers=headers).text == client


@pytest.mark.skipif(sys.platform != "linux", reason="it needs several loopback addresses")
def test_behind_nginx_each_caller_has_their_own_address_and_login_limit(tmp_path, monkeypatch):
    on_path("nginx", monkeypatch)
    tls, port = certificates.issue(tmp_path / "proxy", ["127.0.0.1"]), free_port()
    public, trusting = f"https://127.0.0.1:{port}", ssl.create_default_context(cafile=tls.ca)

    def caller(address, url=public):
        transport = httpx.HTTPTransport(verify=trusting, local_address=address)
        headers = {"Origin": url, "X-Forwarded-For": OWNER}
        return httpx.Client(base_url=f"{url}/api", transport=transport, headers=headers, timeout=60)

    def login(client, password):
        return client.post("/auth/login", json={"name": "ada", "password": password})

    def is_up():
        with suppress(httpx.HTTPError):
            return owner.get("/health").is_success

    with started(PQLAB, "serve", "--port", "0", "--no-agent", "--proxy", PROXY) as process:
        upstream = re.search(r"http://\S+", process.stdout.readline())[0]
        first = {"token": process.stdout.readline().split()[-1], "name": "ada"}
        conf = tmp_path / "nginx.conf"
        secret = (tmp_path / "data/proxy-secret").read_text()
        (tmp_path / "pqlab-secret.conf").write_text(f"proxy_set_header X-Proxy-Secret {secret};")
        documented = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
        location = documented.replace("http://127.0.0.1:8000", upstream)
        conf.write_text(NGINX.format(port=port, tls=tls, location=location, proxy=PROXY))
        with (
            started("nginx", "-p", tmp_path, "-c", conf, "-e", "stderr"),
            caller(OWNER) as owner,
            caller(STRANGER) as stranger,
            caller(STRANGER, upstream) as direct,
            caller(PROXY, upstream) as local_user,
        ):
            wait_for(is_up)
            owner.post("/auth/setup", json=first | {"password": PASSWORD}).raise_for_status()
            owner.cookies.clear()
            guesses = [login(each, "wrong").status_code for each in (stranger, direct) * 6]
            assert guesses == [401] * 10 + [429] * 2

            assert login(local_user, "wrong").status_code == 401

            signed_in = login(owner, PASSWORD).raise_for_status()
            assert "Secure" in signed_in.headers["set-cookie"]
            events = owner.get("/audit").json()["events"]
            assert {(each["action"], each["address"]) for each in events} == {
                ("user.add", OWNER),
                ("session.start", OWNER),
                ("session.refused", STRANGER),
                ("session.refused", PROXY),
            }
            owner.headers["X-CSRF-Token"] = signed_in.json()["csrf_token"]
            invitation = owner.post("/invitations", json={"name": "pi"}).json()
            assert f"--server {public}" in invitation["steps"][0]["commands"]
