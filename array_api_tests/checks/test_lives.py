"""Arrays with a past: the state machine's drawn sequences of copies, views, writes and transfers."""

from ..api import Run, check, machine

CLAUSES = [
    "after-other-calls", "result-lasts", "result-independent", "inputs-unaltered", "forced-copy",
    "default-copy", "cast-copy", "no-op-identity", "no-copy",
]  # fmt: skip


@check(machine.APIS, clauses=CLAUSES, implicit=False)
def test_drawn_sequences(run: Run) -> None:
    run.play_scripts()
    run.skip("no drawn sequence breaks it, and none can show that it holds")
