"""The Celery and Redis settings that the sender and the agents must agree on."""

import hashlib
import ssl
from typing import Any
from urllib.parse import parse_qs, urlsplit

# An agent's Redis user may only pop its own queue. Without any one of `ack_emulation`,
# `priority_steps`, `no_declare` and remote control as set here, the worker runs nothing.
_REDIS_WORKER = {
    "ack_emulation": False,
    "priority_steps": [0],
    "socket_timeout": 10,
    "socket_connect_timeout": 5,
    "socket_keepalive": True,
}
# A sender gives up quickly, since the next heartbeat delivers the job anyway.
_REDIS_SENDER = {
    "priority_steps": [0],
    "socket_timeout": 2,
    "socket_connect_timeout": 2,
    "max_retries": 0,
}
REDIS_USER_PREFIX = "pqlab-agent-"


def queue_name(agent_id: int) -> str:
    return f"agent.{agent_id}"


def redis_user(agent_id: int) -> str:
    return f"{REDIS_USER_PREFIX}{agent_id}"


def redis_password(agent_token: str) -> str:
    """Derived, so that the server keeps only its hash, and Redis never learns the token."""
    return hashlib.sha256(f"broker:{agent_token}".encode()).hexdigest()


def is_redis(broker_url: str) -> bool:
    return broker_url.startswith(("redis://", "rediss://"))


def tls_options(broker_url: str) -> dict[str, Any]:
    """Celery verifies nothing unless told to. `?ssl_ca_certs=FILE` names a private CA."""
    url = urlsplit(broker_url)
    if url.scheme != "rediss":
        return {}
    files = {
        name: values[0]
        for name, values in parse_qs(url.query).items()
        if name in ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
    }
    return {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True, **files}


def without_query(redis_url: str) -> str:
    return redis_url.partition("?")[0]


def without_credentials(broker_url: str) -> str:
    if not is_redis(broker_url):
        return broker_url
    url = urlsplit(broker_url)
    return url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()


def celery_settings(broker_url: str, *, worker: bool) -> dict[str, Any]:
    redis = is_redis(broker_url)
    redis_options = _REDIS_WORKER if worker else _REDIS_SENDER
    return {
        "broker_url": without_query(broker_url) if redis else broker_url,
        "broker_use_ssl": tls_options(broker_url) or False,
        # The SQLite transport hands its options to SQLAlchemy, which refuses these.
        "broker_transport_options": dict(redis_options) if redis else {},
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None if worker else 0,
        "broker_channel_error_retry": True,
        "task_ignore_result": True,
        "task_publish_retry": False,
        "worker_enable_remote_control": False,
        "worker_prefetch_multiplier": 1,
        "worker_send_task_events": False,
    }
