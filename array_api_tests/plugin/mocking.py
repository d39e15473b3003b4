"""A run on the mock CUDA: says so, and keeps what the mock decides out of the verdicts."""

from collections.abc import Sequence
from dataclasses import replace

from .. import mock_cuda
from ..engine.check import Job
from ..errors import UsageError
from ..mock_cuda import usage
from ..mock_cuda.settings import given_variables
from ..results.model import Result
from ..spec.model import BARE
from ..target.library import Target
from ..target.loading import load_namespace

_NOTE = "CUDA is mocked: CuPy's kernels run on the CPU, and clauses that only a GPU can judge are skipped."
# By the name of a clause. Whatever the call gives, it says nothing of a GPU.
_UNJUDGED = {
    "accuracy": "the accuracy is that of the CPU's maths library",
    "wide-shifts": "C++ leaves such a shift undefined, and a GPU may differ from the CPU",
}
_ABOUT_NUMBERS = ("values", "special-cases", "accuracy")  # topics
# Clauses of those topics that ask how CuPy takes an argument, whatever computes the numbers.
_ABOUT_ARGUMENTS = {
    *("empty", "wide", "whole-axis", "repeated-axes", "negative-axes", "descending", "invert"),
    *("rtol", "rtol-array", "default-rtol", "scalars", "promotion", "unpromotable"),
}


class Mock:
    def __init__(self, module: str) -> None:
        mock_cuda.install()
        self.target = Target(load_namespace(module))
        if not mock_cuda.is_in_use():
            raise UsageError(f"{module} does not make its arrays with CuPy, so leave out {mock_cuda.OPTION}.")
        command = " ".join([*given_variables(), f"python -m {mock_cuda.__name__} FILE"])
        adapter = self.target.adapter
        self.target.adapter = replace(
            adapter,
            notes=[_NOTE, *adapter.notes],
            setup=[*adapter.setup, f"# Found on a mock CUDA. With no GPU: {command}"],
        )

    def attribution(self) -> "Attribution":
        return Attribution()


class Attribution:
    """For one job: what the mock did for the calls of each clause."""

    def __init__(self) -> None:
        self._played: dict[str, set[str]] = {}
        self._lacking: dict[str, set[str]] = {}
        self._clauses: Sequence[str] = ()
        self.turn_to(())

    def turn_to(self, clauses: Sequence[str]) -> None:
        """Before each call, with the clauses that it is for."""
        for used, by_clause in ((usage.played, self._played), (usage.lacking, self._lacking)):
            for name in self._clauses if used else ():
                by_clause.setdefault(name, set()).update(used)
            used.clear()
        self._clauses = clauses

    def sifted(self, job: Job, results: list[Result]) -> list[Result]:
        self.turn_to(())
        sifted = []
        for result in results:
            names = [clause.name for clause in job.clauses if clause.id == result.id]
            reason = next(filter(None, (self._reason_to_skip(name, result) for name in names)), None)
            sifted.append(_skipped(result, reason) if reason else result)
        return sifted

    def _reason_to_skip(self, clause: str, result: Result) -> str | None:
        if lacking := self._lacking.get(clause):
            return f"the mock lacks {min(lacking)}"
        if clause in _UNJUDGED and result.outcome in ("passed", "failed"):
            return _UNJUDGED[clause]
        # NumPy's numbers are right, so a failure is in what CuPy does around them, and stands.
        is_about_numbers = result.topic in _ABOUT_NUMBERS and clause not in (*_ABOUT_ARGUMENTS, *BARE)
        if is_about_numbers and result.outcome == "passed" and (played := self._played.get(clause)):
            return f"NumPy computes the numbers in place of {' and '.join(sorted(played))}"
        return None


def _skipped(result: Result, reason: str) -> Result:
    emptied = replace(result, failures=[], expected=False, details={"mocked": True})
    return replace(emptied, outcome="skipped", reason=f"CUDA is mocked: {reason}")
