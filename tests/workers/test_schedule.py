import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pqlab_workers.primitives.blocks import BLOCK_OPERATIONS, adaptive_quotas, blocks_for, joined
from pqlab_workers.sampling import schedule
from pqlab_workers.sampling.stopping import FixedRepetitions, UntilPrecise

cost = st.floats(1e3, 1e10)
rsa_like = st.fixed_dictionaries(
    dict.fromkeys(("keygen", "encaps", "decaps", "sign", "verify"), cost)
)
seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)


@seeded
@given(rsa_like, st.none() | st.integers(1, 500), st.sets(st.sampled_from(["keygen", "sign"])))
def test_blocks_meet_the_quota_and_check_every_result(costs, fixed, varying):
    quotas = dict.fromkeys(costs, fixed) if fixed else adaptive_quotas(costs, varying)
    blocks = blocks_for(quotas, costs)
    counts = [{name: phase["count"] for name, phase in block.items()} for block in blocks]
    assert {name: sum(each[name] for each in counts) for name in costs} == quotas
    assert min(counts[0].values()) >= 1
    for each in counts:
        assert each["keygen"] <= each["encaps"] <= each["decaps"] <= BLOCK_OPERATIONS
        assert each["keygen"] <= each["sign"] <= each["verify"] <= BLOCK_OPERATIONS


def test_an_operation_that_retries_at_random_gets_more_samples_than_a_steady_one():
    costs = {"keygen": 5e4, "sign": 15e4, "verify": 5e4}
    assert adaptive_quotas(costs) == {"keygen": 40, "sign": 50, "verify": 200}
    assert adaptive_quotas(costs, ["sign"]) == {"keygen": 40, "sign": 200, "verify": 200}


def test_a_slow_operation_keeps_ten_samples_while_they_fit_the_budget():
    quotas = [adaptive_quotas({"verify": ms * 1e6})["verify"] for ms in (2, 4, 8, 80)]
    assert quotas == [10, 10, 5, 1]


def test_a_shortened_repetition_shortens_steady_operations_alone():
    costs = {"keygen": 5e4, "sign": 15e4, "verify": 5e4}
    assert adaptive_quotas(costs, steady_share=0.5) == {"keygen": 20, "sign": 25, "verify": 100}
    assert adaptive_quotas(costs, ["sign"], 0.5) == {"keygen": 20, "sign": 200, "verify": 200}


def test_short_operations_warm_up_in_every_block_and_long_ones_never():
    blocks = blocks_for({"keygen": 2, "sign": 40}, {"keygen": 1e8, "sign": 2e4})
    assert {block["keygen"]["warmup"] for block in blocks} == {0}
    assert [block["sign"]["warmup"] for block in blocks[:2]] == [20, 2]


def test_contenders_alternate_in_a_changing_order_and_keep_their_own():
    blocks = {"a": list(range(20)), "b": list(range(20)), "slow": [0, 1]}
    rounds = schedule.rounds(blocks, random.Random(1))
    assert all({"a", "b"} <= {name for name, _ in turns} for turns in rounds)
    assert {turns[0][0] for turns in rounds} >= {"a", "b"}
    for name, own in blocks.items():
        assert [block for turns in rounds for each, block in turns if each == name] == own
    slow = [index for index, turns in enumerate(rounds) if "slow" in dict(turns)]
    assert slow[1] - slow[0] == 10


def test_short_rounds_are_sent_together_in_their_order():
    rounds = [[("a", {"sign": {"warmup": 0, "count": count}})] for count in (9, 9, 9, 30, 1)]
    batches = joined(rounds, {"a": {"sign": 1e6}})
    assert [len(batch) for batch in batches] == [3, 1, 1]
    assert [turn for batch in batches for turn in batch] == [turns[0] for turns in rounds]


@pytest.mark.parametrize(("iterations", "repetitions"), [(1, 1), (7, 7), (25, 10), (1000, 10)])
def test_a_fixed_count_is_spread_over_its_repetitions(iterations, repetitions):
    rule = FixedRepetitions(repetitions)
    assert sum(schedule.share(iterations, repetitions, i) for i in range(repetitions)) == iterations
    assert rule.stop_reason(repetitions - 1, 1e9, precise=True) is None
    assert rule.stop_reason(repetitions, 0, precise=False) == "iterations"


@pytest.mark.parametrize(
    ("done", "seconds", "precise", "reason"),
    [
        (9, 1, True, None),
        (10, 1, True, "precise"),
        (10, 1, False, None),
        (2, 500, False, None),
        (3, 16, False, "time_cap"),
        (50, 1, False, "repetition_cap"),
    ],
)
def test_the_default_stops_when_precise_or_out_of_time(done, seconds, precise, reason):
    assert UntilPrecise(20, "it is precise").stop_reason(done, seconds, precise) == reason
