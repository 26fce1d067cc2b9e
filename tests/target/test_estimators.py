import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.discrete.discrete_model import Logit
from statsmodels.stats.proportion import proportion_confint

from workbench.stats.intervals import percentile_interval, wilson
from workbench.stats.logistic import fit_logistic


def problem(seed, rows=400):
    random = np.random.default_rng(seed)
    age = random.integers(18, 24, rows)
    design = np.column_stack([np.ones(rows), age, age**2, random.integers(0, 3, rows) * 1e6])
    return design, (random.random(rows) < 0.2 + 0.2 * design[:, 3] / 1e6).astype(float)


@given(st.integers(1, 10**6), st.floats(0, 1), st.sampled_from([0.8, 0.95]))
def test_wilson_matches_statsmodels(trials, share, level):
    successes = round(trials * share)
    expected = proportion_confint(successes, trials, 1 - level, "wilson")
    assert wilson(successes, trials, level) == pytest.approx(expected, abs=1e-12)


def test_no_trials_say_nothing():
    assert np.array_equal(wilson([0, 0], [0, 0]), [[0, 0], [1, 1]])


def test_percentiles_skip_missing_draws():
    draws = np.column_stack([np.r_[np.arange(1001), np.nan], np.full(1002, np.nan)])
    np.testing.assert_allclose(percentile_interval(draws), [[25, np.nan], [975, np.nan]])


@given(st.integers(0, 1000))
def test_a_fit_on_cells_matches_statsmodels_on_people(seed):
    design, outcome = problem(seed)
    cells, cell = np.unique(design, axis=0, return_inverse=True)
    fit = fit_logistic(cells, np.bincount(cell, outcome), np.bincount(cell))
    expected = Logit(outcome, design).fit(disp=False, tol=1e-12)
    np.testing.assert_allclose(fit.coefficients, expected.params, rtol=1e-6)
    np.testing.assert_allclose(fit.standard_errors, expected.bse, rtol=1e-3)
    assert fit.log_likelihood == pytest.approx(expected.llf)
    assert not fit.is_separated


def test_the_ridge_spares_the_intercept():
    design, outcome = problem(1)
    fit = fit_logistic(design, outcome, ridge=3.0)
    slopes = (outcome - fit.predict(design)) @ design
    np.testing.assert_allclose(slopes, [0, 3, 3, 3] * fit.coefficients, atol=1e-4)


def test_collinear_and_empty_columns_are_left_out():
    design, outcome = problem(2)
    wider = np.column_stack([design, design[:, 1] * 0.3 - 7, np.zeros(len(design))])
    fit = fit_logistic(wider, outcome)
    assert fit.is_estimated.tolist() == [True] * 4 + [False] * 2
    np.testing.assert_allclose(fit.predict(wider), Logit(outcome, design).fit(disp=False).predict(), atol=1e-8)


@pytest.mark.parametrize("rates", [[0, 0, 1, 1], [0, 0.5, 1, 1], [0, 0, 0, 0], [1, 1, 1, 1]])
@pytest.mark.parametrize("trials", [2, 2e6])
def test_separation_is_flagged_and_still_predicts(rates, trials):
    design = np.column_stack([np.ones(4), np.arange(4)])
    fit = fit_logistic(design, np.multiply(rates, trials), np.full(4, trials))
    assert fit.is_separated
    np.testing.assert_allclose(fit.predict(design), rates, atol=1e-6)
