"""A parser gives a sound result or one of our own errors, whatever it is given."""

import re
from contextlib import suppress
from random import Random

import pytest

from pqlab_core.errors import InputError
from tests.imports.files import rows_of
from tests.robustness import seeds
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


@pytest.mark.parametrize("text", [*seeds.LIBOQS, *seeds.OPENSSL], ids=lambda _: "")
def test_a_lost_or_doubled_cell_never_shifts_a_figure_into_another_column(text):
    def figures(changed):
        with suppress(InputError):
            rows = rows_of(changed)
            return {(row.operation, row.n, row.mean_ns, row.peak_memory_bytes) for row in rows}
        return set()

    true = figures(text)
    cells = list(re.finditer(r"[|,: ] *\d[\d.]*s? *(?=[|,: \n])", text))
    assert true and cells
    for cell in cells[-8:]:
        for times in (0, 2):
            changed = text[: cell.start()] + cell[0] * times + text[cell.end() :]
            assert figures(changed) <= true, changed
