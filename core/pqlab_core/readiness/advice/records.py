"""What a system's stages say."""

from datetime import date
from typing import Literal

from pydantic import Field

from pqlab_core.model import Record

StageName = Literal["add_hybrid", "change_certificates", "remove_fallback"]
STAGE_TITLES: dict[StageName, str] = {
    "add_hybrid": "Add the hybrid",
    "change_certificates": "Change certificates",
    "remove_fallback": "Remove the fallback",
}
# What qualifies a replacement that a system offers already.
ADDED = "added"
# Who the first stage locks out where it leaves out the software's weaker defaults without a scan.
UNLISTED_CLIENTS = (
    "Nobody, provided that the inventory lists every key exchange that the server accepts. The "
    "line adds no weaker one, so confirm that with `pqlab scan` first."
)


class Snippet(Record):
    place: str = Field(description="Where the lines go.")
    lines: str


class Configuration(Record):
    software: str = Field(description="Whose syntax this is.")
    least_version: str
    tested: bool = Field(description="pqlab's tests run that software with these lines.")
    snippets: list[Snippet]

    @property
    def testing(self) -> str:
        if self.tested:
            return f"pqlab's tests run {self.software} with this kind of configuration."
        return "pqlab has not tested this configuration, so try it on a test system first."


class Instructions(Record):
    """A stage that is done has only its title and `change`."""

    title: str
    change: str
    locks_out: str | None = None
    check: str | None = None
    rollback: str | None = None
    upgrade: str | None = Field(None, description="What must be upgraded first.")
    blocker: str | None = Field(None, description="Why it cannot be carried out yet.")
    notes: list[str] = []
    configuration: Configuration | None = None


class StageCost(Record):
    """What it adds to one exchange. A figure with no evidence is null."""

    text: str
    p95_ns: float | None = None
    wire_bytes: float | None = None
    server_cpu_ns: float | None = None
    over: list[str] = Field([], description="The budgets exceeded, with the stages before it.")


class Stage(Instructions):
    name: StageName
    number: int = Field(description="Its place among this system's stages, from 1.")
    done: bool
    due: date | None = Field(description="Null once it is done.")
    late: bool = Field(description="The roadmap ends this stage after the system is due.")
    may_be_sooner: bool = Field(False, description="`due` is only a bound: the secrecy is blank.")
    cost: StageCost | None


class Stages(Record):
    reached: StageName | None = Field(description="It is done, and so is every stage before it.")
    next: StageName | None = Field(description="Null once the system is ready.")
    steps: list[Stage] = Field(description="In order. Empty once the system is ready.")

    @property
    def upcoming(self) -> Stage | None:
        return next((each for each in self.steps if not each.done), None)
