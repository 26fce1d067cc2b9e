"""The exponential and the logarithm of sixteen lanes at once."""

from typing import Any

from workbench.stats.hierarchical_logit.simd import binary_exponent, if_less, power_of_two, truncated
from workbench.stats.kernel import kernel


@kernel
def exp(x: Any) -> Any:
    """e^x for x ≤ 0, to float32 precision. It stops at e^−40, because subnormal numbers are slow."""
    x = if_less(-40.0, x, x, -40.0)
    whole = truncated(x * 1.4426950409 - 0.5)
    r = x - whole * 0.6931471806
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * power_of_two(whole)


@kernel
def log(x: Any) -> Any:
    """ln x in each lane, from the series 2·(s + s³/3 + s⁵/5 + s⁷/7) with s = (m − 1)/(m + 1) of the mantissa m."""
    whole = binary_exponent(x * 1.4142135624)
    mantissa = x * power_of_two(0 - whole)
    s = (mantissa - 1) / (mantissa + 1)
    square = s * s
    return whole * 0.6931471806 + s * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))
