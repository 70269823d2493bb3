"""Refuses an edit that was made to an older version than the stored one.

A version is a hash of what the edit may change, so nothing else, such as a heartbeat, outdates it.
"""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import Field, computed_field

from pqlab_backend.kit.errors import ConflictError
from pqlab_core.measurement import stable_hash
from pqlab_core.model import Record

LastRead = Annotated[
    int | None,
    Field(description="As last read, so that nobody's change is overwritten."),
]


def version_of(values: object) -> int:
    """Of 48 bits, which JavaScript's numbers hold."""
    return int(stable_hash(values)[:12], 16)


class Versioned(Record):
    editable: ClassVar[set[str]]

    @computed_field(description="Send it with an edit.")  # type: ignore[prop-decorator]
    @property
    def version(self) -> int:
        return version_of(self.editable_values())

    def editable_values(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=self.editable)


class StaleError(ConflictError):
    """Its response holds what is stored, so that the two can be set side by side."""

    def __init__(self, detail: str, saved: Mapping[str, Any]) -> None:
        super().__init__(detail)
        self._saved = saved

    def problem(self) -> dict[str, Any]:
        return super().problem() | {"field": "version", "saved": self._saved}


def check_version(
    given: int | None, subject: str, saved: Mapping[str, Any], version: int | None = None
) -> None:
    """Read `saved` with `locked` and write before the commit, or two edits could both pass."""
    version = version_of(saved) if version is None else version
    if given not in (None, version):
        detail = f"{subject} has changed since you read it, so nothing was saved"
        raise StaleError(detail, {**saved, "version": version})


def version_needed(subject: str, saved: Mapping[str, Any]) -> StaleError:
    """For an edit that has no version, and would destroy what another person wrote."""
    detail = (
        f"someone else last saved {subject}, so nothing was saved; "
        "to replace their work, send the current `version` with your edit"
    )
    return StaleError(detail, {**saved, "version": version_of(saved)})
