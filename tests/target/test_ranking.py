import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

from workbench.stats.ranking import gain, rank


@given(st.integers(0, 10**6), st.integers(1, 60), st.floats(0.01, 1))
def test_a_cut_through_a_tie_takes_its_mean(seed, levels, share):
    random = np.random.default_rng(seed)
    scores, adopted = random.integers(levels, size=90).astype(float), np.arange(90) < 30
    smoothed = np.array([adopted[scores == score].mean() for score in np.sort(scores)[::-1]])
    expected = smoothed @ np.clip(share * 90 - np.arange(90), 0, 1) / (share * 90)
    ranking = rank(scores, adopted, [slice(0, 90)], np.array([share, 1]))
    assert ranking.rates[0] == pytest.approx(expected)
    assert ranking.auc == pytest.approx(mannwhitneyu(scores[adopted], scores[~adopted]).statistic / (30 * 60))


def test_the_error_of_a_gain_is_its_spread_over_fresh_samples():
    random, found = np.random.default_rng(0), []
    for _ in range(300):
        known, social = random.normal(size=(2, 2000))
        adopted = random.logistic(size=2000) < known + 0.7 * social - 2
        lists = (rank(scores, adopted, [slice(0, 2000)], np.array([0.1])) for scores in (known + 0.7 * social, known))
        found.append(np.ravel(gain(*lists)))
    gains, errors = np.transpose(found)
    assert errors.mean() == pytest.approx(gains.std(), rel=0.15)
