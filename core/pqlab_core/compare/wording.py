"""A comparison in plain sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pqlab_core.catalog import ALGORITHMS, Kind
from pqlab_core.compare.contender import PrimitiveMeasure, Statistic, operations_in
from pqlab_core.compare.result import ByMachine, ComparedHandshake, ComparedPrimitive, ImportedMeans
from pqlab_core.errors import quoted
from pqlab_core.inference import EQUIVALENCE_MARGIN, Ratio, Verdict
from pqlab_core.tls import timing
from pqlab_core.tls.answers import MEASURE_NAMES
from pqlab_core.tls.comparisons import Measure, statistic_of
from pqlab_core.units import duration, duration_ends, number_ends, significant

ACTIVITIES: dict[PrimitiveMeasure | tuple[Kind, PrimitiveMeasure], str] = {
    "keygen": "key generation",
    "encaps": "encapsulation",
    "decaps": "decapsulation",
    "sign": "signing",
    "verify": "verification",
    ("kem", "total"): "a full key exchange",
    ("kem", "without_keygen"): "encapsulation plus decapsulation",
    ("signature", "total"): "key generation, signing and verification together",
    ("signature", "without_keygen"): "signing plus verification",
}
PROVISIONAL = "These figures are provisional: their job is still running, or it failed."
_TALLY_WORDS: dict[Verdict, str] = {
    "faster": "faster",
    "slower": "slower",
    "equivalent": "equivalent",
    "no_clear_difference": "with no clear difference",
    "not_enough_data": "without enough data",
}


def headline(
    lead_and_ratio: tuple[ComparedPrimitive, Ratio] | None,
    baseline: ComparedPrimitive,
    kind: Kind,
    measure: PrimitiveMeasure,
    statistic: Statistic,
    among_machines: bool,
) -> str:
    activity = _activity(kind, measure)
    baseline_time = duration(baseline.figure(measure).value_ns)
    if lead_and_ratio is None:
        return (
            f"{_label(baseline, False)} takes {baseline_time} ({statistic}) for {activity}. "
            "Add another contender to compare it with."
        )
    lead, ratio = lead_and_ratio
    figure = lead.figure(measure)
    apart = lead.machine != baseline.machine
    summed = len(operations_in(measure, kind)) > 1
    basis = f"sums of {statistic}s" if summed else f"{statistic}s"
    where = f"On {lead.machine}, " if among_machines and not apart else ""
    sentence = (
        f"{where}{_label(lead, apart)} {_claim(ratio, _label(baseline, apart))} "
        f"for {activity}: {duration(figure.value_ns)} against {baseline_time} "
        f"({basis}{_unpaired(ratio, ' from')}{_interval(ratio)})."
    )
    if lead.wire_bytes and baseline.wire_bytes and lead.wire_bytes != baseline.wire_bytes:
        sentence += f" It sends {_size(lead)} bytes instead of {_size(baseline)}."
    return sentence


def tally(
    entries: list[ComparedPrimitive],
    baseline: ComparedPrimitive,
    measure: PrimitiveMeasure,
    by_machine: ByMachine | None,
) -> str | None:
    ratios = [entry.figure(measure).versus_baseline for entry in entries]
    if by_machine:  # Or a slow machine would read as slow algorithms.
        ratios = [each.versus_baseline for row in by_machine.rows for each in row.figures if each]
    return tally_of(ratios, _label(baseline, False), among_machines=by_machine is not None)


def tally_of(ratios: Iterable[Ratio | None], baseline: str, among_machines: bool) -> str | None:
    name = f"{baseline} on their own machine" if among_machines else baseline
    verdicts = Counter(ratio.verdict for ratio in ratios if ratio and ratio.basis != "imported")
    if verdicts.total() < 2:
        return None
    counts = [f"{verdicts[each]} {words}" for each, words in _TALLY_WORDS.items() if verdicts[each]]
    return f"Of {verdicts.total()} compared with {name}: {', '.join(counts)}."


def beside_import(theirs: ImportedMeans, kind: Kind, measure: PrimitiveMeasure) -> str | None:
    """By the chosen measure, or else by the widest one that the import has."""
    if not theirs.measured:
        return None
    ours = theirs.measured[0]
    shared = {each.measure: each for each in ours.figures if each.over_imported}
    figure = shared.get(measure) or [*shared.values()][-1]
    assert figure.over_imported
    imported_ns = next(each.value_ns for each in theirs.figures if each.measure == figure.measure)
    here, there = (
        f" on {each.machine}" * (ours.machine != theirs.machine) for each in (ours, theirs)
    )
    # A few stalls can multiply a mean, and only its interval shows that.
    own_interval = (
        f" (95% interval {' to '.join(duration_ends(*figure.ci95_ns))})" if figure.ci95_ns else ""
    )
    basis = "sums of means" if len(operations_in(figure.measure, kind)) > 1 else "means"
    return (
        f"{ours.algorithm} ({ours.implementation}){here} takes {_share(figure.over_imported)} the "
        f"imported time ({theirs.implementation}{there}) for {_activity(kind, figure.measure)}: "
        f"{duration(figure.value_ns)}{own_interval} against {duration(imported_ns)} ({basis})."
    )


def through_python(lead: ComparedPrimitive, baseline: ComparedPrimitive, ratio: Ratio) -> str:
    claim = _claim(ratio, _label(baseline, False)) + _unpaired(ratio, ", in")
    return f"Through Python, {_label(lead, False)} {claim}."


def across_machines(
    there: ComparedPrimitive,
    here: ComparedPrimitive,
    ratio: Ratio,
    kind: Kind,
    measure: PrimitiveMeasure,
) -> str:
    first, second = (duration(each.figure(measure).value_ns) for each in (there, here))
    imported = " and ".join(each.machine for each in (there, here) if each.evidence == "imported")
    basis = "means" if ratio.basis == "imported" else "separate jobs"
    origin = f", imported for {imported}" if imported else ""
    return (
        f"{there.machine} {_claim(ratio, here.machine)} for {_activity(kind, measure)} with "
        f"{here.algorithm} ({here.implementation}): {first} against {second} "
        f"({basis}{origin}{_interval(ratio)})."
    )


def handshake_across_machines(
    there: ComparedHandshake, first: str, measure: Measure, statistic: timing.Statistic
) -> str | None:
    figure = there.figure(measure)
    if figure is None or (ratio := figure.versus_first_machine) is None:
        return None
    own, other = (quantity(each, measure) for each in (figure.value, figure.value / ratio.ratio))
    return (
        f"{there.machine} {_claim(ratio, first)} for {handshake_activity(measure, statistic)} with "
        f"{there.algorithm}: {own} against {other} (separate jobs{_interval(ratio)})."
    )


def handshake_activity(measure: Measure, statistic: timing.Statistic) -> str:
    return f"the {statistic_of(measure, statistic)} {MEASURE_NAMES[measure]}"


def quantity(value: float, measure: str) -> str:
    return f"{significant(value)} a second" if measure == "rate" else duration(value)


def stand_in(baseline_key: str, name: str) -> str:
    return f"The baseline {quoted(baseline_key)} is not among these results, so {name} stands in."


def measured_apart(ratios: Iterable[Ratio | None], count: int) -> Iterator[str]:
    if unpaired := sum(1 for ratio in ratios if ratio and ratio.basis in ("run_to_run", "margin")):
        yield (
            f"Measured in another job than the baseline: {unpaired} of {count}. "
            "Their intervals allow for run-to-run variance."
        )


def caveats(
    entries: list[ComparedPrimitive],
    lead: ComparedPrimitive | None,
    baseline: ComparedPrimitive,
    measure: PrimitiveMeasure,
    statistic: Statistic,
) -> Iterator[str]:
    families = {entry.family for entry in entries}
    if any(entry.provisional for entry in entries):
        yield PROVISIONAL
    bits = _strength(lead) if lead else None
    if lead and bits and _strength(baseline) not in (bits, None):
        like = ""
        if peer := lead.peer:
            like = f" Like for like, it {_claim(peer.ratio, peer.algorithm)}"
            like += _unpaired(peer.ratio, ", in") + "."
        yield (
            f"{lead.algorithm} ranks with {bits}-bit classical schemes, and {baseline.algorithm} "
            f"with {_strength(baseline)}-bit ones.{like}"
        )
    if "RSA" in families and measure in ("total", "keygen"):
        yield "RSA's time includes key generation, though an RSA key is normally kept for years."
    if (
        statistic == "median"
        and measure not in ("keygen", "verify")
        and {"ML-DSA", "Dilithium"} & families
    ):
        yield (
            "Lattice signing retries a random number of times, so its mean lies above its median. "
            "Plan capacity from the mean."
        )
    ratios = [entry.figure(measure).versus_baseline for entry in entries]
    yield from measured_apart(ratios, len(entries) - 1)


def times(ratio: float) -> str:
    """Always 1 or more: the verdict beside it gives the direction."""
    return f"{significant(max(ratio, 1 / ratio))}×"


def _activity(kind: Kind, measure: PrimitiveMeasure) -> str:
    return ACTIVITIES.get(measure) or ACTIVITIES[kind, measure]


def _share(ratio: float) -> str:
    return f"1/{significant(1 / ratio)} of" if ratio < 0.1 else f"{significant(ratio)}×"


def _claim(ratio: Ratio, other: str) -> str:
    if ratio.basis == "imported":
        return f"takes {_share(ratio.ratio)} the time of {other}"
    if ratio.verdict in ("faster", "slower"):
        return f"is {times(ratio.ratio)} {ratio.verdict} than {other}"
    if ratio.verdict == "equivalent":
        return f"is equivalent, within {EQUIVALENCE_MARGIN:.0%}, to {other}"
    if ratio.verdict == "no_clear_difference":
        return f"shows no clear difference from {other}"
    lack = "too few repetitions" if ratio.ci95 is None else "too little data"
    return f"has {lack} for a verdict against {other}"


def _unpaired(ratio: Ratio, joined_by: str) -> str:
    return "" if ratio.basis in ("paired", "imported") else f"{joined_by} separate jobs"


def _interval(ratio: Ratio) -> str:
    if ratio.basis == "imported":
        return "; no interval"
    if ratio.ci95 is None:
        return ""
    low, high = ratio.ci95
    directed = ratio.verdict in ("faster", "slower")
    if directed and ratio.ratio < 1:
        low, high = 1 / high, 1 / low
    of_what = "" if directed else " of the ratio"
    return f"; 95% interval{of_what} {'–'.join(number_ends(low, high))}×"


def _label(entry: ComparedPrimitive, with_machine: bool) -> str:
    where = f" on {entry.machine}" if with_machine else ""
    origin = ", imported" if entry.evidence == "imported" else ""
    return f"{entry.algorithm} ({entry.implementation}{origin}){where}"


def _size(entry: ComparedPrimitive) -> str:
    return f"{'up to ' if entry.size_is_maximum else ''}{entry.wire_bytes:,}"


def _strength(entry: ComparedPrimitive) -> int | None:
    known = ALGORITHMS.get(entry.algorithm)
    return known.strength_bits if known else None
