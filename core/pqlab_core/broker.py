"""The Celery settings that the sender and the agents must agree on."""

from typing import Any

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


def queue_name(agent_id: int) -> str:
    return f"agent.{agent_id}"


def is_redis(broker_url: str) -> bool:
    return broker_url.startswith(("redis://", "rediss://"))


def celery_settings(broker_url: str, *, worker: bool) -> dict[str, Any]:
    redis_options = _REDIS_WORKER if worker else _REDIS_SENDER
    return {
        "broker_url": broker_url,
        # The SQLite transport hands its options to SQLAlchemy, which refuses these.
        "broker_transport_options": dict(redis_options) if is_redis(broker_url) else {},
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None if worker else 0,
        "broker_channel_error_retry": True,
        "task_ignore_result": True,
        "task_publish_retry": False,
        "worker_enable_remote_control": False,
        "worker_prefetch_multiplier": 1,
        "worker_send_task_events": False,
    }
