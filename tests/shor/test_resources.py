import pytest

from pqlab_core.errors import InputError
from pqlab_core.shor.resources import estimate
from pqlab_core.shor.targets import find_target


def models(name):
    return {each.model: each for each in estimate(find_target(name)).requirements}


@pytest.mark.parametrize(
    ("name", "model", "logical", "toffolis"),
    [
        ("RSA-2048", "Gidney and Ekerå 2021", 6190, 2.6e9),
        ("rsa4096", "Gidney and Ekerå 2021", 12387, 2.1e10),
        ("ECDSA-P256", "Roetteler et al. 2017", 2330, 1.3e11),
        ("secp384r1", "Roetteler et al. 2017", 3484, 4.5e11),
        ("ECDH-P521", "Roetteler et al. 2017", 4719, 1.15e12),
    ],
)
def test_formulas_give_their_papers_figures(name, model, logical, toffolis):
    found = models(name)[model]
    assert (found.logical_qubits.value, found.logical_qubits.evidence) == (logical, "estimated")
    assert found.toffoli_gates.value == pytest.approx(toffolis, rel=0.04)


def test_the_gap_sets_physical_against_physical_and_leaves_out_preprints():
    found = estimate(find_target("RSA-2048"))
    assert found.physical_gap == (1e6 / 1121, 20e6 / 1121)
    assert "1,399 to 6,190 logical" in found.headline
    assert "1 million to 20 million physical" in found.headline


@pytest.mark.parametrize("name", ["RSA-8192", "P-384"])
def test_an_unpublished_physical_count_is_not_made_up(name):
    found = estimate(find_target(name))
    assert found.physical_gap is None
    assert [each.physical_qubits for each in found.requirements] == [None]


def test_the_headline_qualifies_an_old_or_borrowed_physical_count():
    assert "newer, leaner model" in estimate(find_target("RSA-3072")).headline
    assert "another curve" in estimate(find_target("P-256")).headline


def test_figures_for_one_curve_are_only_estimates_for_another():
    name = "Babbush et al. 2026, fewer qubits"
    assert models("secp256k1")[name].physical_qubits.evidence == "published"
    assert models("X25519")[name].physical_qubits.evidence == "estimated"


@pytest.mark.parametrize("name", ["ML-KEM-768", "RSA-100", "RSA-" + "9" * 50, "ECC-5000", ""])
def test_other_keys_are_refused(name):
    with pytest.raises(InputError, match=r"no model|covers"):
        find_target(name)
