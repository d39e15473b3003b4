"""Ways to make a sound result wrong."""

from dataclasses import dataclass

import numpy as np

from .members import CLASSES, split

_CHANGES = {
    "sign": np.negative,
    "to NaN": lambda y: np.full_like(y, np.nan),
    "to infinity": lambda y: np.full_like(y, np.inf),
    "to a number": lambda y: np.where(y < 0, -3.0, 3.0),
    "size": lambda y: np.where(y == 0, np.copysign(2.0**-6, y), y * 1.01),
    "truth": np.logical_not,
}
_ANSWERS = CLASSES | {"true": lambda y: y, "false": np.logical_not}
# For each class of answer, the changes that it gets.
_WAYS = {
    **dict.fromkeys(["+0", "-0", "+x", "-x"], ("sign", "to NaN", "size")),
    **dict.fromkeys(["+inf", "-inf"], ("sign", "to NaN", "to a number")),
    "nan": ("to a number", "to infinity"),
}


@dataclass(frozen=True)
class Spoil:
    part: int  # 1 is the imaginary one
    answer: str  # the class of the sound values that it changes
    change: str

    def __str__(self):
        return f"{self.answer} in the {('real', 'imaginary')[self.part]} part: {self.change}"

    def applied(self, out, where=True):
        """`out` itself is changed if it is an array, as an in-place operator needs."""
        out = np.asarray(out)
        y = split([out])[self.part]
        y[...] = np.where(where & _ANSWERS[self.answer](y), _CHANGES[self.change](y), y)
        return out


def spoils_of(answers, signs_nan=False):
    """Each that changes one of these sound answers. A NaN has no sign to get wrong, but with `signs_nan`."""
    if answers.dtype == bool:
        ways = {"true": ("truth",), "false": ("truth",)}
    else:
        ways = _WAYS | {"nan": (*_WAYS["nan"], "sign")} if signs_nan else _WAYS
    return [
        Spoil(part, answer, change)
        for part, y in enumerate(split([answers]))
        for answer, changes in ways.items()
        if _ANSWERS[answer](y).any()
        for change in changes
    ]
