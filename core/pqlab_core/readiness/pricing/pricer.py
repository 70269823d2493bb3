"""Prices and ranks a system's replacements. Systems that are alike share the work."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain, islice

from pqlab_core.readiness.algorithms import identify
from pqlab_core.readiness.inventory import System
from pqlab_core.readiness.policies import Policy
from pqlab_core.readiness.pricing import from_handshakes, from_messages, messages
from pqlab_core.readiness.pricing.budgets import Budgets, over_budgets
from pqlab_core.readiness.pricing.candidates import Candidate, candidates
from pqlab_core.readiness.pricing.change import Change, unpriced
from pqlab_core.readiness.pricing.cost import Cost, cost
from pqlab_core.readiness.pricing.evidence import Archive
from pqlab_core.readiness.pricing.from_primitives import Swap, added_bytes
from pqlab_core.readiness.pricing.ranking import Advice, Choice, advise
from pqlab_core.readiness.pricing.setting import Deployment, Situation, situation_of
from pqlab_core.readiness.uses import ROLES, Role
from pqlab_core.readiness.verdicts import RoleVerdict

Ranking = list[tuple[Candidate, Change]]
# For a role, the algorithms that are advised whatever they cost, if one is a candidate.
Settled = tuple[tuple[Role, tuple[str, ...]], ...]

# The first choice and the runner-up.
SHORTLIST = 2
_STATEFUL = "pqlab does not measure stateful hash-based signatures."


class Pricing:
    """A portfolio shows only the first choices, so the others are priced on demand."""

    def __init__(
        self,
        situation: Situation,
        options: dict[Role, list[Candidate]],
        advice: Advice,
        price: Callable[[Choice], Change],
        budgets: Budgets,
    ) -> None:
        self.situation, self.caveats = situation, advice.caveats
        self._options, self._advice, self._price, self._budgets = options, advice, price, budgets
        # The advised ones together, and the budgets that they exceed. Null if nothing is replaced.
        self.total = price(advice.choice) if any(advice.choice) else None
        self.over = over_budgets(self.total, budgets) if self.total else []
        self.shortlist = {role: [*islice(self._ranked(role), SHORTLIST)] for role in options}

    @cached_property
    def rankings(self) -> dict[Role, Ranking]:
        """Each is priced as a change of that role alone. The first is advised."""
        return {role: [*self._ranked(role)] for role in self._options}

    @property
    def fallbacks(self) -> list[Change]:
        """Whole handshakes that a budget may come to need."""
        choices, signatures = [*self._advice.pending], self._options.get(ROLES[1])
        if signatures and any(each is not None for each in self._budgets):
            smallest = min(signatures, key=lambda each: each.wire_bytes)
            choices.append((self._advice.choice[0], smallest))
        return [*map(self._price, choices)]

    def cost(self, change: Change, system: System) -> Cost:
        return cost(change, system, self.situation.setting.stand_in, self.situation.notes)

    def _ranked(self, role: Role) -> Iterator[tuple[Candidate, Change]]:
        """The advised one, and then the others in order, with those over a budget last."""
        chosen, over = self._advice.choice[ROLES.index(role)], []
        others = (each for each in self._options[role] if each is not chosen)
        for each in chain(filter(None, [chosen]), others):
            change = self._price((each, None) if role == ROLES[0] else (None, each))
            if each is not chosen and over_budgets(change, self._budgets):
                over.append((each, change))
            else:
                yield each, change
        yield from over


class Pricer:
    def __init__(self, policy: Policy, archive: Archive) -> None:
        self.policy, self.archive = policy, archive
        self._situation = cache(partial(situation_of, archive))
        self._pricing = cache(self._rank)
        self._candidates = cache(partial(candidates, policy=policy))
        self._change = cache(self._price)

    def price(self, system: System, verdicts: dict[Role, RoleVerdict], settled: Settled) -> Pricing:
        in_use = tuple(
            None if each.state == "not_applicable" else tuple(each.algorithms)
            for each in verdicts.values()
        )
        done = ("ready", "not_applicable")
        roles = tuple(role for role, each in verdicts.items() if each.state not in done)
        situation = self._situation(Deployment.of(system), in_use)
        return self._pricing(situation, roles, Budgets.of(system), settled)

    def _rank(
        self, situation: Situation, roles: tuple[Role, ...], budgets: Budgets, settled: Settled
    ) -> Pricing:
        use, protocol = situation.deployment.use or "other", situation.deployment.protocol
        options = {
            role: self._candidates(role, use, protocol, today, situation.classical_group)
            for role, today in zip(ROLES, situation.today, strict=True)
            if role in roles
        }
        kept = {
            role: [each for each in options.get(role, ()) if identify(each.name).name in names][:1]
            for role, names in settled
        }
        price = partial(self._change, situation)
        advice = advise({role: kept.get(role) or options[role] for role in roles}, price, budgets)
        return Pricing(situation, options, advice, price, budgets)

    def _price(self, situation: Situation, choice: Choice) -> Change:
        swaps = {
            role: Swap(situation.deployment.exchange(role), situation.replaced(role), new.parts)
            for role, new in zip(ROLES, choice, strict=True)
            if new
        }
        if not all(each.after for each in swaps.values()):
            return Change(unpriced(_STATEFUL), obstacle=_STATEFUL)
        if not situation.deployment.is_measured_whole:
            return from_messages.estimate(self.archive, situation, swaps)
        change = self._handshake(situation, choice, swaps)
        is_quic = situation.deployment.protocol == "quic"
        per_byte = messages.metered_per_byte(situation.setting.profile, is_quic)
        return replace(change, metered_bytes=change.added.wire_bytes.times(per_byte))

    def _handshake(self, situation: Situation, choice: Choice, swaps: dict[Role, Swap]) -> Change:
        sizes = added_bytes([*swaps.values()], in_a_handshake=True)
        kex, sig = (new.name if new else None for new in choice)
        full = from_handshakes.difference(self.archive, situation, kex, sig, sizes)
        if full.added.wire_bytes is sizes:
            described = (each.exchange.description for each in swaps.values())
            full = replace(full, notes=(*described, *full.notes))
        if not situation.deployment.resumed_share:
            return full
        of_key_exchange = None
        if kex:
            sizes = added_bytes([swaps["key_exchange"]], in_a_handshake=True)
            of_key_exchange = from_handshakes.difference(self.archive, situation, kex, None, sizes)
        return from_handshakes.with_resumption(
            self.archive, situation, kex, sig, full, of_key_exchange
        )
