"""Prices and ranks a system's replacements. Systems that are alike share the work."""

from dataclasses import dataclass, replace
from functools import cache

from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.policies import Policy
from pqlab_core.readiness.pricing import from_handshakes, from_primitives
from pqlab_core.readiness.pricing.candidates import Candidate, candidates
from pqlab_core.readiness.pricing.change import Change, unpriced
from pqlab_core.readiness.pricing.cost import over_budgets
from pqlab_core.readiness.pricing.evidence import Archive
from pqlab_core.readiness.pricing.setting import Setting, baseline, setting
from pqlab_core.readiness.uses import ROLES, USES, Role, UseName
from pqlab_core.readiness.verdicts import RoleVerdict

Ranking = list[tuple[Candidate, Change]]
Choice = tuple[Candidate | None, Candidate | None]

_STATEFUL = "pqlab does not measure stateful hash-based signatures."
_TWO_SIGNATURES = "Two signatures side by side are priced as the sum of both."


@dataclass(frozen=True, eq=False)
class Situation:
    use: UseName
    setting: Setting
    today: tuple[str, str]
    notes: list[str]


@dataclass(frozen=True)
class Pricing:
    situation: Situation
    rankings: dict[Role, Ranking]
    # What would have come first, were it not over a budget.
    passed_over: dict[Role, tuple[Candidate, Change]]
    # The first choices together. Null if nothing is to be replaced.
    total: Change | None


class Pricer:
    def __init__(self, policy: Policy, archive: Archive) -> None:
        self.policy, self.archive = policy, archive
        self._situation = cache(self._find_situation)
        self._options = cache(self._price_options)
        self._change = cache(self._price)

    def price(self, system: System, verdicts: dict[Role, RoleVerdict]) -> Pricing:
        in_use = tuple(
            None if each.state == "not_applicable" else tuple(each.algorithms)
            for each in verdicts.values()
        )
        where = (system.client_machine, system.server_machine, system.link)
        situation = self._situation(system.use, where, in_use)
        rankings = {
            role: _ranked(self._options(situation, role), system)
            for role, verdict in verdicts.items()
            if verdict.state not in ("ready", "not_applicable")
        }
        first = tuple(rankings[role][0][0] if rankings.get(role) else None for role in ROLES)
        passed_over = {
            role: preferred
            for role, ranking in rankings.items()
            if ranking and (preferred := self._options(situation, role)[0]) is not ranking[0]
        }
        total = self._change(situation, first) if any(first) else None
        return Pricing(situation, rankings, passed_over, total)

    def _find_situation(
        self,
        use: UseName | None,
        where: tuple[str | None, str | None, str | None],
        in_use: tuple[tuple[str, ...] | None, ...],
    ) -> Situation:
        found = setting(self.archive, *where)
        today = [
            baseline(r, names or (), use == "tls") for r, names in zip(ROLES, in_use, strict=True)
        ]
        notes = [note for (_, note), names in zip(today, in_use, strict=True) if names is not None]
        notes += [found.stand_in, None if use else "No use is named: a plain handshake stands in."]
        return Situation(
            use or "other", found, (today[0][0], today[1][0]), list(filter(None, notes))
        )

    def _price_options(self, situation: Situation, role: Role) -> Ranking:
        index = ROLES.index(role)
        return [
            (each, self._change(situation, (None, each) if index else (each, None)))
            for each in candidates(role, situation.use, situation.today[index], self.policy)
        ]

    def _price(self, situation: Situation, choice: Choice) -> Change:
        where, today = situation.setting, situation.today
        changes = [
            (USES[situation.use].exchange(role), before, after.parts)
            for role, before, after in zip(ROLES, today, choice, strict=True)
            if after
        ]
        if not all(parts for _, _, parts in changes):
            return Change(unpriced(_STATEFUL))
        sizes = [from_primitives.added_bytes(*each) for each in changes]
        if where.route is None:
            described = tuple(exchange.description for exchange, _, _ in changes)
            return Change(unpriced(str(where.problem), sum(sizes[1:], sizes[0])), described)
        # TLS has no code point for two signatures, so they cannot be measured in a handshake.
        two_signatures = any(len(parts) > 1 for _, _, parts in changes)
        if situation.use == "tls" and not two_signatures:
            kex, sig = (new.name if new else old for old, new in zip(today, choice, strict=True))
            size = sum(sizes[1:], sizes[0])
            return from_handshakes.difference(self.archive, where.route, today, (kex, sig), size)
        if len(changes) > 1:
            change = self._change(situation, (choice[0], None))
            change += self._change(situation, (None, choice[1]))
        else:
            change = from_primitives.estimate(self.archive, where.route, *changes[0])
            change = replace(change, notes=change.notes + (_TWO_SIGNATURES,) * two_signatures)
        if USES[situation.use].signs_code:  # The signature is a small part of a download.
            return change
        return replace(change, round_trip_ns=from_primitives.round_trip_ns(where.route, changes))


def _ranked(options: Ranking, system: System) -> Ranking:
    """The options come in order of preference, which decides among equals."""
    over = [each for each, change in options if over_budgets(change, system)]
    if not over:
        return options
    smallest = min(each.wire_bytes for each in over)

    def is_doubtful(option: tuple[Candidate, Change]) -> bool:
        candidate, change = option
        unmeasured = change.added.p95_ns.value is None
        return candidate in over or (unmeasured and candidate.wire_bytes >= smallest)

    return sorted(options, key=is_doubtful)
