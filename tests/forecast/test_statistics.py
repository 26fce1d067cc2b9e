import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.holtwinters import SimpleExpSmoothing
from statsmodels.tsa.seasonal import seasonal_decompose

from workbench.stats.conformal import widths_by_series
from workbench.stats.forecast_errors import diebold_mariano
from workbench.stats.least_squares import leave_one_out
from workbench.stats.rolling import nested_fits, window_moments
from workbench.stats.theta import SMOOTHING, SeasonalPattern, theta_forecasts


def test_diebold_mariano_matches_statsmodels_and_its_interval_agrees_with_it():
    ours, theirs = np.random.default_rng(0).normal(0, [[0.9], [1]], (2, 100)) ** 2
    found = diebold_mariano(ours, theirs, overlap=1)
    [t] = OLS(ours - theirs, np.ones(100)).fit(cov_type="HAC", cov_kwds={"maxlags": 4}).tvalues
    assert found.p_value == pytest.approx(stats.t.cdf(t * np.sqrt(0.99), 99))
    assert diebold_mariano(ours, theirs * found.upper**2, 1).p_value == pytest.approx(0.05)
    assert diebold_mariano(ours, theirs * found.lower**2, 1).p_value == pytest.approx(0.95)


def test_beyond_one_step_the_lags_are_unweighted():
    shocks = np.random.default_rng(0).normal(0, [[0.9], [1]], (2, 103))
    ours, theirs = np.array([np.convolve(each, np.ones(4), "valid") for each in shocks]) ** 2
    fit = OLS(ours - theirs, np.ones(100)).fit(cov_type="HAC", cov_kwds={"maxlags": 3, "kernel": "uniform"})
    harvey = np.sqrt((100 + 1 - 2 * 4 + 4 * 3 / 100) / 100)
    assert diebold_mariano(ours, theirs, overlap=4).p_value == pytest.approx(stats.t.cdf(fit.tvalues[0] * harvey, 99))


@pytest.mark.parametrize(("seed", "gap"), [(0, 1), (1, 4)])
def test_theta_is_statsmodels_smoothing_with_half_the_trend(seed, gap):
    random = np.random.default_rng(seed)
    values = random.normal(0.2, 0.5, 70).cumsum() + random.normal(0, 1, 70)
    known = values[21:61]
    smoother = SimpleExpSmoothing(known, initialization_method="known", initial_level=known[0])
    fit = min((smoother.fit(alpha, optimized=False) for alpha in SMOOTHING), key=lambda each: each.sse)
    alpha, slope = fit.params["smoothing_level"], stats.linregress(range(40), known).slope
    expected = fit.forecast(1)[0] + slope / 2 * (gap - 1 + (1 - (1 - alpha) ** 40) / alpha)
    assert theta_forecasts(values[None], np.zeros((1, 1, 1)), np.array([60]), gap, 40) == pytest.approx(expected)


@pytest.mark.parametrize("season", [7, 12])
def test_seasonal_indices_of_a_steady_pattern_are_the_classical_ones(season):
    values = np.tile(np.random.default_rng(0).normal(size=season), 6) + 0.3 * np.arange(6 * season)
    end = 4 * season + 3
    expected = seasonal_decompose(values, period=season).seasonal[end : end + season]
    assert SeasonalPattern(values[None], season).indices(np.array([end]))[0, 0] == pytest.approx(expected)


@given(st.integers(0, 1000), st.integers(12, 70))
def test_a_rolling_fit_forgets_a_huge_value_and_bears_a_huge_level(seed, window):
    random = np.random.default_rng(seed)
    columns, is_usable = random.normal(size=(3, 1, 90)), random.random((1, 90)) < 0.9
    columns[0] += 1e6
    columns[1, 0, 3] = 1e12
    ends = np.arange(window + 3, 89)
    found = nested_fits(window_moments(columns, is_usable, ends, window), columns[..., ends + 1], [0, 1])[-1][0][0]
    design = np.column_stack([np.ones(90), columns[0, 0] - 1e6, columns[1, 0]])
    for end, value in zip(ends, found, strict=True):
        rows = [row for row in range(end - window + 1, end + 1) if is_usable[0, row]]
        assert value == pytest.approx(design[end + 1] @ np.linalg.lstsq(design[rows], columns[2, 0, rows])[0], abs=1e-6)


@pytest.mark.parametrize("gap", [1, 3])
def test_a_rolling_interval_is_an_order_statistic_of_the_last_104_errors(gap):
    random = np.random.default_rng(gap)
    errors = np.where(random.random((2, 150)) < 0.1, np.nan, random.integers(0, 40, (2, 150)))
    found = widths_by_series(errors, gap, (0.9, 0.5))
    for line, step in np.ndindex(2, 150):
        known = [each for each in errors[line, : max(step - gap + 1, 0)][-104:] if each == each]
        expected = [[*sorted(known), np.nan][-(-(len(known) + 1) * tenths // 10) - 1] for tenths in (9, 5)]
        np.testing.assert_equal(found[:, line, step], expected)


def test_a_row_that_alone_decides_a_slope_is_not_predicted_from_itself():
    assert leave_one_out(np.eye(4)[:, :1], np.array([100.0, 1, 2, 3])) == pytest.approx([2, 2.5, 2, 1.5])
