import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from tests.viral.conftest import Town
from workbench.analyses.viral.market import highest_first
from workbench.graph import neumann_series
from workbench.graph.influence import Influence
from workbench.graph.ties import Ties

towns = st.builds(Town.random, st.integers(0, 10**6), st.integers(2, 40), st.floats(0, 0.6))


def model_of(town):
    trusting, trusted = np.nonzero(town.trust)
    ties = Ties.from_keys(
        np.arange(len(town.trust)), trusted, trusting, town.trust[trusting, trusted], is_directed=True
    )
    return Influence.from_audiences(ties.contacts, ties.weights, town.self_reliance)


@given(towns)
def test_effects_add_up_to_everyone(town):
    assert town.betas @ model_of(town).network_effects == approx(len(town.trust), rel=1e-10)


@given(towns)
def test_effects_agree_with_finite_differences(town):
    sales = town.chances(town.intrinsic).sum()
    slopes = [(town.chances(town.intrinsic + step).sum() - sales) / 0.01 for step in 0.01 * np.eye(len(town.trust))]
    assert town.betas * model_of(town).network_effects == approx(slopes, abs=1e-8)


def test_splitting_the_work_changes_nothing(monkeypatch):
    town = Town.random(0, 60, 0.05)
    whole = model_of(town).network_effects
    monkeypatch.setattr(neumann_series, "_ENTRIES_PER_TASK", 7)
    assert model_of(town).network_effects == approx(whole, rel=1e-10)


@given(st.lists(st.integers(0, 3), min_size=1, max_size=400), st.integers(1, 400))
def test_the_first_few_are_those_of_a_stable_sort_however_many_tie(values, most):
    values = np.array(values, float)
    assert highest_first(values, most).tolist() == np.argsort(-values, kind="stable")[:most].tolist()
