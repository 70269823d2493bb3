"""Base classes for the data that crosses a process boundary."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

# PostgreSQL stores no NUL, and a control character in a name can forge a line in a log.
Name = Annotated[str, Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f\x7f]*$")]
Text = Annotated[str, Field(max_length=4000, pattern=r"^[^\x00]*$")]
# For a list that may be long. Only the first fault is reported, and a million take gigabytes.
FIRST_FAULT = Field(fail_fast=True)


class Record(BaseModel):
    """A result or a report. It ignores unknown fields, so versions can differ across a fleet."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True, allow_inf_nan=False)


class Request(Record):
    """What a user asks for. A misspelt field is refused, since ignoring it would mislead."""

    model_config = ConfigDict(extra="forbid")
