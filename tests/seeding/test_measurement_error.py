"""True thresholds that are drawn from estimates with their own errors."""

import numpy as np
import pytest

from workbench.spreading.measurement_error import MeasurementError

SIZE = 2000
SHAPES = {
    "normal": lambda random: random.normal(0.5, 0.5, SIZE),
    "long tails": lambda random: 0.3 + 0.3 * random.standard_t(1, SIZE),
    "skewed": lambda random: random.lognormal(-1, 1.2, SIZE),
    "two camps": lambda random: random.normal(random.choice([-0.2, 1.3], SIZE), 0.2),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_drawn_truths_are_like_the_real_ones_at_each_estimate(shape):
    random = np.random.default_rng(0)
    true, errors = SHAPES[shape](random), random.uniform(0.2, 0.5, SIZE)
    estimates = random.normal(true, errors)
    error = MeasurementError(estimates, errors, 0.7)
    drawn = np.array([error.within_errors(np.arange(SIZE), random.random(SIZE), random) for _ in range(10)])
    for quarter in np.array_split(estimates.argsort(), 4):
        # The skewed shape has a peak near 0.1 that is too narrow for these errors to show.
        for cut in (0.5, 1, 2) if shape == "skewed" else (0.2, 0.5, 1, 2):
            assert (drawn[:, quarter] <= cut).mean() == pytest.approx((true[quarter] <= cut).mean(), abs=0.1)
    # Nobody is drawn far from an estimate, however far out it lies.
    assert (np.abs(drawn - estimates) < 6 * errors).all()


def test_exact_and_missing_thresholds_stay_as_they_are():
    random = np.random.default_rng(0)
    error = MeasurementError(np.array([0.4, np.nan, np.inf, 0.7]), np.array([0, np.nan, 0.1, 0.1]), 0.7)
    assert error.within_errors(np.array([0, 2, 3]), np.full(3, 0.5), random) == pytest.approx(
        [0.4, np.inf, 0.7], abs=0.15
    )
    assert error.within_errors(np.array([0]), np.array([0.9]), random) == [0.4]
