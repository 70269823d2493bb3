"""The log of a server or an agent, on standard error: readable text, or a JSON object a line."""

import logging
import os
import re
from collections.abc import MutableMapping
from typing import Any

_OWN_LOGGERS = ("pqlab", "pqlab_backend", "pqlab_core", "pqlab_workers")
# No message is written with a secret in it, but a library's error may quote one.
_SECRETS = re.compile(
    r"(?<=://)[^\s/:@]*:\S+(?=@)"
    r"|pqlab_[a-z]+_[\w-]{43}(?![\w-])"
    r"|(?<=Bearer )[\w.~+/=-]{16,}"
    r"|(?<=password=)[^\s&]+",
    re.ASCII,
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def start_logging(program: str, log_format: str, level: str) -> None:
    # Child processes, such as the local agent, log alike.
    os.environ.update(PQLAB_LOG_FORMAT=log_format, PQLAB_LOG_LEVEL=level)
    handler = logging.StreamHandler()
    handler.setFormatter(formatter(program, log_format))
    threshold = logging.getLevelNamesMapping()[level.upper()]
    # Below a warning, libraries log statements, addresses and headers.
    logging.basicConfig(handlers=[handler], level=max(threshold, logging.WARNING), force=True)
    for name in _OWN_LOGGERS:
        logging.getLogger(name).setLevel(threshold)
    logging.captureWarnings(True)
    # A log on a full disk drops its lines, with no traceback for each.
    logging.raiseExceptions = False


def formatter(program: str, log_format: str) -> logging.Formatter:
    return _json(program) if log_format == "json" else _Text(program)


def _without_secrets(text: str) -> str:
    return _SECRETS.sub("[hidden]", text)


class _Text(logging.Formatter):
    def __init__(self, program: str) -> None:
        super().__init__()
        self._program = program

    def formatMessage(self, record: logging.LogRecord) -> str:
        # An agent's words pass through here, and must not forge a line.
        return f"{self._program}: {_CONTROL.sub(' ', record.message).strip()}"

    def format(self, record: logging.LogRecord) -> str:
        return _without_secrets(super().format(record))


def _json(program: str) -> logging.Formatter:
    import structlog

    def arrange(_: object, __: str, fields: MutableMapping[str, Any]) -> dict[str, Any]:
        fields.pop("color_message", None)  # Uvicorn's copy, for terminals.
        first = {
            "timestamp": fields.pop("timestamp"),
            "level": fields.pop("level"),
            "program": program,
            "event": fields.pop("event_name", "message"),
            "message": fields.pop("event").strip(),
        }
        return {
            name: value if isinstance(value, int | float | None) else _without_secrets(str(value))
            for name, value in {**first, **fields}.items()
        }

    return structlog.stdlib.ProcessorFormatter(
        foreign_pre_chain=[
            structlog.contextvars.merge_contextvars,
            structlog.stdlib.ExtraAdder(),
            structlog.stdlib.add_log_level,
            structlog.stdlib.add_logger_name,
            structlog.processors.TimeStamper(fmt="iso", utc=True),
            structlog.processors.format_exc_info,
        ],
        processors=[
            structlog.stdlib.ProcessorFormatter.remove_processors_meta,
            arrange,
            structlog.processors.JSONRenderer(),
        ],
    )
