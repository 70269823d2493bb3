"""What a machine can do, as found by trying."""

from pqlab_core.model import Name, Record, Text


class Capability(Record):
    name: Name
    title: Text
    available: bool
    detail: Text
    remedy: Text | None = None
