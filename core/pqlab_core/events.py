"""Names and fields for log records, which the JSON log prints beside the message."""


def event(name: str, /, **fields: object) -> dict[str, object]:
    """For the `extra` of a logging call."""
    return {"event_name": name, **fields}
