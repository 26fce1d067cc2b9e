"""Sums of money in verdicts and notes."""


def amount(value: float) -> str:
    """Whole from 100 up, and otherwise to three significant digits."""
    text = f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 7) + 0.0:.3g}"
    return text.replace("-", "−")
