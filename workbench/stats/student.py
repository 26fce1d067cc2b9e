"""Student's t distribution. Loading scipy for it would take longer than a whole backtest."""

import math
from functools import cache

import numpy as np


def student_below(t: float, freedom: int) -> float:
    """P(T ≤ t), by Abramowitz and Stegun 26.7.3-4."""
    angle, is_odd = math.atan(t / math.sqrt(freedom)), freedom % 2
    powers = np.arange(2 + is_odd, freedom - 1, 2)
    series = 1 + float(np.cumprod((powers - 1) / powers * math.cos(angle) ** 2).sum())
    if is_odd:
        within = (angle + (freedom > 1) * math.sin(angle) * math.cos(angle) * series) * 2 / math.pi
    else:
        within = math.sin(angle) * series
    return min(max((1 + within) / 2, 0.0), 1.0)


@cache
def student_quantile(share: float, freedom: int) -> float:
    low, high = 0.0, 64.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if student_below(middle, freedom) < share else (low, middle)
    return high
