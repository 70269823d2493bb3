"""Puts a system's stages in order, dates them, and tells which it has reached."""

from collections.abc import Callable, Mapping
from datetime import date
from functools import cache
from typing import NamedTuple

from pqlab_core.readiness.advice import generic, ike, ssh, tls
from pqlab_core.readiness.advice.records import (
    ADDED,
    STAGE_TITLES,
    Instructions,
    Stage,
    StageCost,
    StageName,
    Stages,
)
from pqlab_core.readiness.advice.situation import Choice, Situation, scanned
from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.roadmap import Roadmap
from pqlab_core.readiness.software import read_software
from pqlab_core.readiness.uses import ROLE_TITLES, Role
from pqlab_core.readiness.verdicts import RoleVerdict
from pqlab_core.readiness.wording import listed

STAGE_RULE = (
    "The stages that add an algorithm are done during the roadmap's Rollout phase, and the last "
    "stage during Fallback removal. Until the roadmap has dates, every stage shows the system's "
    "due date. A stage is late if it ends after that date, which can be years before the policy's "
    "deadline if the data must stay secret for long."
)
_ADVICE = {"tls": tls, "quic": tls, "ssh": ssh, "ikev2": ike}
_STAGE_OF: dict[Role, StageName] = {
    "key_exchange": "add_hybrid",
    "authentication": "change_certificates",
}
_READY = Stages(reached="remove_fallback", next=None, steps=[])
_NOTHING_MORE = StageCost(text="Nothing beyond the earlier stages.")

# For each role that is in use, whether it offers an allowed algorithm already.
_Offers = tuple[tuple[Role, bool], ...]


class _Undated(NamedTuple):
    reached: StageName | None
    next: StageName
    # Each with the role whose cost it bears.
    steps: list[tuple[Stage, Role | None]]


def situation_of(
    system: System,
    verdicts: Mapping[Role, RoleVerdict],
    choices: Mapping[Role, Choice],
    allows: Callable[[str], bool],
) -> Situation:
    return Situation(
        protocol=system.protocol,
        use=system.use or "other",
        software=read_software(system.software),
        is_mutual=system.is_mutual,
        is_public=None if system.exposure is None else system.exposure == "internet",
        key_exchanges=tuple(verdicts["key_exchange"].algorithms),
        signatures=tuple(verdicts["authentication"].algorithms),
        scanned=scanned(system),
        has_gaps=any(each.incomplete for each in system.assets),
        new_key_exchange=choices.get("key_exchange"),
        new_signature=choices.get("authentication"),
        allows=allows,
    )


def line_for(situation: Situation, role: Role, choice: Choice) -> str | None:
    """The one line that brings an algorithm in and removes nothing."""
    advice = _ADVICE.get(situation.protocol or "", generic)
    write = advice.key_exchange_line if role == "key_exchange" else advice.signature_line
    line: str | None = write(situation, choice)
    return line


class Planner:
    """Systems in one situation share their instructions, which an inventory's size calls for."""

    def __init__(self, today: date) -> None:
        self.today = today
        self.line = cache(line_for)
        self._undated = cache(_undated)

    def stages(
        self,
        situation: Situation,
        offered: Mapping[Role, bool],
        plan: Roadmap,
        costs: Mapping[Role, StageCost],
    ) -> Stages:
        if plan.due is None:
            return _READY
        offers = tuple(offered.items())
        undated = self._undated(situation, offers)
        dates = iter(_dates(plan, plan.due, sum(not done for _, done in offers)))
        steps = []
        for stage, role in undated.steps:
            if stage.done:
                steps.append(stage)
                continue
            due = max(next(dates), self.today)
            cost = costs.get(role) if role else _NOTHING_MORE
            # The phases' ends are rounded to days.
            late = (due - plan.due).days > 3 or (plan.overdue and not plan.steps)
            is_bound = "secrecy_years" in plan.missing and not late
            dated = {"due": due, "late": late, "may_be_sooner": is_bound}
            steps.append(stage.model_copy(update=dated | {"cost": cost}))
        return Stages(reached=undated.reached, next=undated.next, steps=steps)


def standing(stages: Stages, role: Role) -> tuple[str | None, str | None]:
    """A few words to put after the name of a role's replacement, and the sentence behind them."""
    stage = next(each for each in stages.steps if each.name == _STAGE_OF[role])
    if stage.done:
        return ADDED, None
    if stage.blocker:
        waits = (
            "once browsers accept it" if stage.blocker == tls.BROWSERS else "once it is supported"
        )
        return waits, stage.blocker
    return ("not for browsers", tls.BROWSERS) if tls.BROWSERS in stage.notes else (None, None)


def _dates(plan: Roadmap, due: date, additions: int) -> list[date]:
    """Of the stages that add an algorithm, and then of the last."""
    end = plan.steps[-1].end if plan.steps else due
    hybrid = next((each for each in plan.steps if each.phase == "hybrid"), None)
    if hybrid is None:
        return [end] * (additions + 1)
    span = hybrid.end - hybrid.start
    return [*(hybrid.start + span * (at + 1) / additions for at in range(additions)), end]


def _undated(situation: Situation, offers: _Offers) -> _Undated:
    steps: list[tuple[Stage, Role | None]] = []

    def add(name: StageName, instructions: Instructions, done: bool, role: Role | None) -> None:
        undated = {"due": None, "late": False, "cost": None}
        place = {"name": name, "number": len(steps) + 1, "done": done}
        steps.append((Stage.model_validate(dict(instructions) | place | undated), role))

    for role, done in offers:
        add(_STAGE_OF[role], _done(situation, role) if done else _add(situation, role), done, role)
    if situation.new_key_exchange or situation.new_signature:
        last = _ADVICE.get(situation.protocol or "", generic).remove_fallback(situation)
    else:
        last = _no_replacement("remove_fallback")
    add("remove_fallback", last, False, None)
    upcoming = next(at for at, (stage, _) in enumerate(steps) if not stage.done)
    return _Undated(
        steps[upcoming - 1][0].name if upcoming else None, steps[upcoming][0].name, steps
    )


def _add(situation: Situation, role: Role) -> Instructions:
    advice = _ADVICE.get(situation.protocol or "", generic)
    found: Instructions = _no_replacement(_STAGE_OF[role])
    if role == "key_exchange" and situation.new_key_exchange:
        found = advice.add_key_exchange(situation, situation.new_key_exchange)
    elif role == "authentication" and situation.new_signature:
        found = advice.add_signature(situation, situation.new_signature)
    if not (situation.key_exchanges if role == "key_exchange" else situation.signatures):
        unknown = f"The inventory names no {ROLE_TITLES[role].lower()}, so find that out first."
        found = found.model_copy(update={"notes": [unknown, *found.notes]})
    return found


def _done(situation: Situation, role: Role) -> Instructions:
    names = situation.key_exchanges if role == "key_exchange" else situation.signatures
    return Instructions(
        title=STAGE_TITLES[_STAGE_OF[role]],
        change=f"It has {listed(list(filter(situation.allows, names)))}.",
    )


def _no_replacement(name: StageName) -> Instructions:
    return Instructions(
        title=STAGE_TITLES[name],
        change="Choose a replacement with the policy's issuer.",
        blocker="The policy allows no standardised replacement that this protocol has.",
    )
