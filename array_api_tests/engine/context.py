"""Everything that decides a run's results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..cases.calls import Program
from ..spaces.planner import PROFILES, Profile
from ..spec import Spec
from ..target.library import Place, Target


@dataclass(frozen=True)
class Context:
    spec: Spec
    target: Target
    place: Place
    profile: Profile = PROFILES["default"]
    seed: int = 0
    skipped_dtypes: frozenset[str] = frozenset()
    disabled: frozenset[str] = frozenset()  # extensions and capabilities that the user turned off
    max_size: int | None = None  # cases with a larger input are left out
    is_expected: Callable[[str, Sequence[str]], bool] = lambda result_id, dtypes: False
    # Told of each call, with the clauses and dtypes of its case (none for a peek), so that a crash can be
    # filed. It raises `Inapplicable` to withhold the call.
    before_call: Callable[[Program, Place, Sequence[str], Sequence[str]], None] = lambda *step: None
