"""Numbers as people read them, in readings, tables and figures."""

import math
from numbers import Integral
from typing import SupportsFloat

MISSING = "–"


def number(value: SupportsFloat, digits: int = 3) -> str:
    """Write a number to `digits` significant digits, keeping every digit before the point.

    Examples
    --------
    >>> [number(value) for value in (5.4321, 0.5, 12345.6, 7, 1.5e-7, float("nan"))]
    ['5.43', '0.5', '12,346', '7', '1.5e-7', '–']
    """
    if isinstance(value, Integral):
        return f"{int(value):,}"
    real = float(value)
    if math.isnan(real):
        return MISSING
    if math.isinf(real):
        return "∞" if real > 0 else "-∞"
    if real == 0:
        return "0"
    if not 1e-4 <= abs(real) < 1e12:
        mantissa, exponent = f"{real:.{digits - 1}e}".split("e")
        return f"{_trimmed(mantissa)}e{int(exponent)}"
    return _trimmed(f"{real:,.{max(0, digits - 1 - math.floor(math.log10(abs(real))))}f}")


def percent(share: SupportsFloat) -> str:
    """Write a share as a percentage, never rounding a part up to all or down to none.

    Examples
    --------
    >>> [percent(share) for share in (0.5, 0.977, 0.0912, 0.9999, 0.00002, 1)]
    ['50%', '97.7%', '9.1%', '>99.9%', '<0.1%', '100%']
    """
    hundredths = 100 * float(share)
    if not math.isfinite(hundredths):
        return MISSING
    if 0 < hundredths < 0.05:
        return "<0.1%"
    if 99.95 <= hundredths < 100:
        return ">99.9%"
    return _trimmed(f"{round(hundredths, 1) + 0.0:,.1f}") + "%"


def _trimmed(decimal: str) -> str:
    return decimal.rstrip("0").rstrip(".") if "." in decimal else decimal
