"""A stateful test: the state machine's drawn sequences of copies, views, writes and transfers."""

from ..api import Run, check
from ..spaces import steps

CLAUSES = [
    "after-other-calls", "result-lasts", "result-independent", "inputs-unaltered", "forced-copy",
    "default-copy", "cast-copy", "no-op-identity", "no-copy",
]  # fmt: skip


@check(steps.APIS, clauses=CLAUSES, implicit=False)
def test_drawn_sequences(run: Run) -> None:
    run.run_state_machine()
    run.skip("no drawn sequence breaks it, and none can show that it holds")
