"""Every numerical limit that the suite applies."""

from typing import Any

from ..inputs import dtypes as dt

# `should`: LAPACK's own tests accept a scaled residual of this many times n * eps.
LAPACK_RATIO = 50

# `should`: the OpenCL limits, in units in the last place.
ULPS = {
    "acos": 4, "acosh": 4, "asin": 4, "asinh": 4, "atan": 5, "atan2": 6, "atanh": 5, "cos": 4, "cosh": 4,
    "exp": 3, "expm1": 3, "hypot": 4, "log": 3, "log10": 3, "log1p": 2, "log2": 3, "pow": 16, "sin": 4,
    "sinh": 4, "tan": 5, "tanh": 5,
}  # fmt: skip

# `should`, where OpenCL has no limit: this many units, times the condition number if that is above 1.
# The unit of a complex result is that of its larger part.
OTHER_ULPS = 16

# In half precision, besides what float32 is allowed. One rounding at the end costs half a unit.
HALF_ULPS = 2

# `must` holds an approximation to `half_significand` only where each part of each operand is zero or within
# this factor of 1, and the condition number is at most WELL_CONDITIONED.
MODERATE = 32
# Real operands are moderate over a wider range. Within it even exp(x) - 1 keeps half of expm1's significand.
MODERATE_REAL = (2.0**-10, 2.0**20)
WELL_CONDITIONED = 64
WELL_CONDITIONED_IN_HALF = 8  # so that a step which is rounded to half precision is only inaccurate

# `must`, for any other operand: a larger relative error than this leaves no correct digit. Rounding may also
# move each operand by this many eps, and if that can move the result by more than half, nothing is asked.
NO_DIGIT, ROUNDED_OPERAND, ILL_CONDITIONED = 0.1, 4, 0.5

# `must`: a floating floor_divide whose quotient is too large to have a fraction may be this many units off.
LARGE_QUOTIENT_ULPS = 2

# In a program, a result is not judged if the errors of its operands can move it by more than this part.
STEADY = 0.05

# The accuracy figures count a larger error, or a NaN or infinity in place of a number, as this many units.
LARGEST_REPORTED_ULPS = 1e18


def half_significand(dtype: str) -> float:
    """`must`: the relative error at which a result is no longer an approximation."""
    return float(2.0 ** -(dt.precision(dtype) // 2))


def reordered(dtype: str) -> float:
    """`must`: the error of one rounded step of a program, relative to its operands, in any order of steps."""
    return float(2.0 ** -(dt.precision(dtype) * 2 // 3))


def lapack_tolerance(dtype: str, n: int) -> float:
    """`should`: the scaled error allowed after about `n` operations on each element."""
    if dtype in dt.HALF_PRECISION:
        return HALF_ULPS * dt.eps(dtype) + n * dt.eps(dt.worked_in(dtype))
    return LAPACK_RATIO * max(n, 1) * dt.eps(dtype)


def derivative_margin(dtype: str) -> float:
    """A derivative is judged only where it is much the same this far to either side, relative to an operand.

    In half precision the tolerance itself is only 8 or 32 eps, so a wider margin would leave nothing.
    """
    return dt.eps(dtype) * (1 if dtype in dt.HALF_PRECISION else 16)


def derivative_headroom(dtype: str) -> int:
    """A derivative is only known to be representable this far inside the normal range: seeds multiply it."""
    return 4 if dtype in dt.HALF_PRECISION else 16


def derivative_tolerance(dtype: str, scale: Any) -> Any:
    """`convention`: the error allowed in a derivative whose terms' sizes add up to `scale`.

    docs/derivatives.md gives the reason.
    """
    return half_significand(dtype) * scale + derivative_headroom(dtype) * dt.smallest_normal(dtype)
