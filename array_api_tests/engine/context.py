"""Everything that decides a run's results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..cases.calls import Program
from ..spec import Spec
from ..target.library import Place, Target


@dataclass(frozen=True)
class Profile:
    name: str
    dtypes_per_case: int  # how many dtypes each swept case meets, besides the first case, which meets all
    examples: int  # for each drawn property
    families_kept: int = 22  # bounds the memory of a library that keeps what it compiles


PROFILES = {
    profile.name: profile
    for profile in (Profile("quick", 1, 0), Profile("default", 2, 5), Profile("thorough", 1000, 50, 1))
}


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
