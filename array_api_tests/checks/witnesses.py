"""Asks several creation functions the same thing, so that one that is broken cannot decide a verdict.

Reproducers carry this code.
"""

from typing import Any

MAKERS = ("zeros", "ones", "empty")


def made(xp: Any, shape: Any = 1, **keywords: Any) -> list[Any]:
    """An array from each of three functions, less those that raise."""
    arrays = []
    for name in ("zeros", "ones", "empty"):
        try:
            arrays.append(getattr(xp, name)(shape, **keywords))
        except Exception:
            continue
    return arrays


def share_a_device(first: list[Any], second: list[Any]) -> bool:
    """Whether most of the arrays of one list are where most of the other's are."""
    agreeing = sum(bool(a.device == b.device) for a in first for b in second)
    return 9 * agreeing >= 4 * len(first) * len(second) > 0
