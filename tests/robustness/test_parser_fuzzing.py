"""A parser gives a sound result or one of our own errors, whatever it is given."""

from random import Random

import pytest

from tests.robustness.campaign import EFFORT, SEED
from tests.robustness.mutation import mutated
from tests.robustness.parsers import PARSERS


@pytest.mark.parametrize("name", PARSERS)
def test_a_changed_file_gives_a_result_or_a_clear_error(name):
    parser, random = PARSERS[name], Random(SEED)
    assert [parser.accepts(seed) for seed in parser.seeds] == [True] * len(parser.seeds)
    for _ in range(30 * EFFORT):
        data = mutated(random.choice(parser.seeds), random)
        try:
            parser.accepts(data)
        except Exception as error:
            error.add_note(f"The input: {data!r}")
            raise
