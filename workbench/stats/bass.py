"""Bass's curve of adopters per period (Bass, "A new product growth for model consumer durables", 1969)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from workbench.stats.arrays import Floats, Integers

FEWEST_PERIODS = 4


@dataclass(frozen=True)
class Bass:
    """With N adopters so far, a period brings (p + q·N/m)·(m − N) more."""

    p: float
    q: float
    m: float

    def adopters(self, so_far: Floats) -> Floats:
        """The new adopters of periods that start with `so_far`."""
        new: Floats = np.minimum(self.p + self.q * so_far / self.m, 1) * np.maximum(self.m - so_far, 0)
        return new

    def forecast(self, so_far: float, periods: int) -> Floats:
        """The new adopters of each of the next periods."""
        totals = np.full(periods + 1, float(so_far))
        for period in range(periods):
            totals[period + 1] = totals[period] + self.adopters(totals[period])
        return np.diff(totals)


def fit_bass(adopters: Integers, earlier: int, population: int) -> Bass | None:
    """Least squares on Anscombe's scale √(x + ⅜), on which counts have even noise. None with too few periods.

    The market m lies between the adopters so far and the population. `earlier` adopted before the first period.
    """
    if len(adopters) < FEWEST_PERIODS:
        return None
    total, so_far = earlier + int(adopters.sum()), earlier + np.cumsum(adopters, dtype=float) - adopters
    seen: Floats = np.sqrt(adopters + 3 / 8)

    def curve(values: Floats) -> Bass:
        p, q, untapped = map(float, values)
        return Bass(p, q, total + untapped * (population - total))

    def residuals(values: Floats) -> Floats:
        fitted: Floats = np.sqrt(curve(values).adopters(so_far) + 3 / 8)
        return fitted - seen

    start = [0.01, 0.1, min(0.5, total / population)]
    return curve(least_squares(residuals, start, bounds=([0, 0, 0], [1, 5, 1]), x_scale="jac").x)
