"""A library may refuse what it disclaims, but an answer that it does give has to be right."""

from collections.abc import Iterable

from ..cases.calls import Program
from ..errors import Inapplicable, plain
from ..target.library import Place
from ..target.outcome import Outcome, Unreadable
from .expectations import Expectation
from .judge import Faults, Judge


class CapabilityJudge(Judge):
    """A case needs the capability that its API, or any of its clauses, `needs`."""

    def require_enabled(self) -> None:
        """Leave out the whole job if each of its clauses needs what the user turned off."""
        self._refuse_disabled(set.intersection(*(self._needed_by([c.name]) for c in self.job.declared)))

    def _needed_by(self, clauses: Iterable[str]) -> set[str]:
        api = self.job.api
        return {api.needs, *(api.clauses[name].facts.get("needs", "") for name in clauses)} - {""}

    def _refuse_disabled(self, needed: set[str]) -> None:
        if disabled := needed & self.context.disabled:
            raise Inapplicable(f"what needs {min(disabled)} is disabled")

    def _admit(self, program: Program, expect: dict[str, Expectation], place: Place) -> None:
        self._refuse_disabled(self._needed_by(expect))
        super()._admit(program, expect, place)

    def _faults(self, outcome: Outcome, expect: dict[str, Expectation]) -> Faults:
        for capability in sorted(self._needed_by(expect)):
            # Even an error that is due earns no pass: the library may raise it for every such call.
            if not self.context.target.claims(capability) and (error := _refusal(outcome)) is not None:
                kind = plain(type(error).__name__)
                raise Inapplicable(f"the library disclaims {capability}, and the call raises {kind}")
        return super()._faults(outcome, expect)


def _refusal(outcome: Outcome) -> BaseException | None:
    """What the call raised, at once or when its result is read."""
    if outcome.error is None and outcome.holds_data:
        try:
            for part in outcome.arrays():
                outcome.host(part)
        except Unreadable as error:
            return error.__cause__
    return outcome.error
