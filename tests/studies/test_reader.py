import random
import re
from contextlib import suppress

import pytest

from pqlab_core.errors import InputError
from pqlab_core.studies.evaluate import evaluate
from pqlab_core.studies.plan import plan
from pqlab_core.studies.presets import PRESETS, preset_text
from pqlab_core.studies.reader import decoded, read_study
from tests.studies.example import EXAMPLE


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "format = 2", "begins with `format = 1`"),
        ('name = "hybrid"', "name = hybrid", "not valid TOML.*line 2"),
        ("credit =", "credits =", "credits is not a known key here; did you mean credit"),
        ("at_most = 3", "at_mots = 3", r"claims\[1\].checks\[1\].at_mots .* at_most"),
        ("at_most = 3", "", "needs at_least, at_most or both"),
        ("at_most = 3", "at_most = nan", r"checks\[1\].at_most: "),
        ("at_most = 3", "at_most = true", "not true or false"),
        ('"primitives"', '"primitive"', "runs.timing: .*'primitive'"),
        ("iterations = 200", "iterations = 0", "runs.timing: iterations must be from 1"),
        ('measure = "median"', 'measure = "medain"', "unknown measure 'medain'; did you mean"),
        ('run = "timing"', 'run = "times"', "unknown run 'times'"),
        ('unit = "µs"', 'unit = "mJ"', "unknown unit of time"),
        ('operation = "total"', "", "needs `operation`"),
        ('operation = "total"', 'operation = "sign"', "X25519MLKEM768 has no sign"),
        ('operation = "total"', "concurrency = 4", "concurrency does not apply to primitives"),
        ('over.algorithm = "X25519"', 'over.algorithm = "Kyber768"', "ask for algorithm Kyber768"),
        ('over.algorithm = "X25519"', 'over.measure = "wire"', "unlike units"),
        ('rows = "contenders"', "", "2 rows of the run timing fit; give algorithm"),
        ('rows = "contenders"', 'rows = "contender"', "unknown axis 'contender'"),
        ('[30, "-"]', "[30]", r"exhibits\[1\] \(Table 1\): published needs 2 rows of 2"),
        ('[30, "-"]', '["30,5", "-"]', "'30,5' is neither a number nor"),
        ('unit = "µs"', 'chart = "lines"', "must vary one number"),
        ("iterations = 200", "max_seconds = 600", "less than the sum of its runs' max_seconds"),
        ("iterations = 200", 'target = { host = "localhost" }', "cannot set target"),
    ],
)
def test_a_bad_file_is_refused_by_place_and_cause(old, new, cause):
    assert old in EXAMPLE
    with pytest.raises(InputError, match=cause):
        read_study(EXAMPLE.replace(old, new))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    saved = EXAMPLE.replace("\n", "\r\n").encode(encoding)
    assert read_study(decoded(saved)) == read_study(EXAMPLE)


def test_another_encoding_or_a_huge_file_is_refused():
    with pytest.raises(InputError, match=r"line \d+ is not UTF-8"):
        decoded(EXAMPLE.encode("cp1252"))
    with pytest.raises(InputError, match="limited to 200 kB"):
        decoded(b"#" * 200_001)


@pytest.mark.parametrize("name", PRESETS)
def test_a_damaged_file_is_refused_or_else_gives_a_report(name):
    lines, chance = preset_text(name).splitlines(), random.Random(name)
    odd = ["[]", "{}", "-1", '""', "true", '"outcome"', "[[1]]", "{ over = {} }", "1e400", '["a"]']
    settings = [at for at, line in enumerate(lines) if re.fullmatch(r"\S+ = .*[^\[]", line)]
    refused = 25
    for at in chance.sample(settings, refused):
        changed = chance.choice(["", f"{lines[at].partition(' = ')[0]} = {chance.choice(odd)}"])
        study = None
        with suppress(InputError):
            study = read_study("\n".join([*lines[:at], changed, *lines[at + 1 :]]))
        if study:
            refused -= 1
            assert len(evaluate(study, study.sizes[0], {}).claims) == len(study.claims)
    assert refused > 10


@pytest.mark.parametrize("name", ["web-response", "tls-energy"])
def test_a_budget_is_shared_among_the_runs(name):
    study = read_study(preset_text(name))
    for budget, expected in ((None, study.minutes["full"] * 60), (900, 900)):
        caps = [run.spec.max_seconds for run in plan(study, "full", budget)]
        assert expected - len(caps) <= sum(caps) <= expected


def test_a_budget_below_the_fixed_work_is_refused():
    with pytest.raises(InputError, match="3 min of work that cannot be cut short"):
        plan(read_study(preset_text("kyber-dilithium")), "full", 60)
