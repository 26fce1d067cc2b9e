from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workbench.stats.classification import fold_difference
from workbench.stats.hypothesis_tests import holm, stratified_p_value
from workbench.stats.surprisal import Urn


def test_the_papers_top_discoverer():
    assert Urn(9_946_197, 374_445).surprisal(np.array([68]), np.array([20])) == pytest.approx([28.39], abs=0.005)


def test_a_chance_too_small_for_a_float_still_has_a_surprisal():
    exact = -sum(np.log((10**6 - drawn) / (10**8 - drawn)) for drawn in range(900))
    assert Urn(10**8, 10**6).surprisal(np.array([900]), np.array([900])) == pytest.approx([exact], rel=1e-9)


@given(st.integers(1, 60).flatmap(lambda n: st.tuples(st.just(n), st.integers(0, n), st.integers(1, n))))
def test_surprisal_is_the_hypergeometric_tail(urn):
    total, marked, drawn = urn
    found = np.arange(min(marked, drawn) + 1)
    expected = -np.log(stats.hypergeom.sf(found - 1, *urn))
    assert Urn(total, marked).surprisal(np.full(len(found), drawn), found) == pytest.approx(expected, abs=1e-8)


def test_the_null_matches_drawing_for_each_person():
    random = np.random.default_rng(0)
    visited, ranks = random.geometric(0.1, 400), np.array([1, 5, 40])
    urn = Urn(int(visited.sum()), 300)
    drawn = random.hypergeometric(300, urn.total - 300, visited, (2000, 400))
    expected = -np.sort(-urn.surprisal(np.tile(visited, (2000, 1)), drawn))[:, ranks - 1].mean(axis=0)
    assert urn.null_ranks(visited, ranks, 2000, random).mean(axis=0) == pytest.approx(expected, rel=0.02)


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=7, max_size=7))
def test_the_p_value_counts_the_shuffles_within_strata(items):
    flags, successes = np.array(items).T
    shuffles = [np.r_[one, other] for one, other in product(permutations(flags[:4]), permutations(flags[4:]))]
    expected = np.mean([(each & successes).sum() >= (flags & successes).sum() for each in shuffles])
    assert stratified_p_value(flags, successes, np.array([0] * 4 + [1] * 3)) == pytest.approx(expected)


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_the_paired_interval_matches_resampling_items():
    random = np.random.default_rng(1)
    quality = random.random(600)
    success, one, other = (quality + random.normal(0, noise, 600) > 0.8 for noise in (0.1, 0.1, 0.4))

    def difference(one, other, success):
        return (success[one > 0].mean() - success[other > 0].mean()) / success.mean()

    data = one, other, success
    expected = stats.bootstrap(data, difference, paired=True, method="percentile", n_resamples=2000, rng=random)
    found = fold_difference(*data, random)
    assert found[0] == pytest.approx(difference(*data))
    assert found[1:] == pytest.approx(tuple(expected.confidence_interval), abs=0.06)
