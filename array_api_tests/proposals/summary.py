"""The trials of a proposal as Markdown, to paste into its discussion."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..results import markup
from ..results.markup import code, text
from ..results.model import Result
from ..results.terminal import dtype_list
from ..spec import Clause
from .overlay import HANDED_OVER, Proposed
from .trial import BREAKS, CHANGES, CONFORMS, UNTESTED, Trial

_HEADINGS = {
    CONFORMS: "Already conforms",
    BREAKS: "Conforms today and would stop",
    CHANGES: "Would have to change",
    UNTESTED: "Not tested",
}
_CELLS = {"passed": "✓ holds", "failed": "✗ fails", "crashed": "✗ crashes", "blocked": "⊘ blocked"}


def summary(proposed: Proposed, trials: Sequence[Trial]) -> str:
    proposal, labels = proposed.proposals[0], _labels(trials)
    clauses = [clause for clause in proposed.clauses if clause.untestable in ("", HANDED_OVER)]
    core = [clause.id for clause in clauses if "variant" not in clause.facts]
    blocks = [
        f"## {text(proposal.title)}",
        f"{markup.link(code(proposal.name), proposal.link)} laid over version {proposed.spec.version}.",
        markup.table(["", *labels], _rows(proposed, clauses, core, trials)),
        "\n".join(_clause_line(clause) for clause in proposed.clauses),
    ]
    groups: dict[str, list[tuple[str, Trial]]] = {verdict: [] for verdict in _HEADINGS}
    for label, trial in zip(labels, trials, strict=True):
        groups[trial.verdict(core)].append((label, trial))
    for verdict, heading in _HEADINGS.items():
        entries = [_entry(label, trial, core) for label, trial in groups[verdict]]
        if verdict == CHANGES and groups[BREAKS]:
            entries.insert(0, f"{', '.join(label for label, _ in groups[BREAKS])}: see above.")
        if entries or verdict != UNTESTED:
            blocks += [f"### {heading}", *(entries or [_nobody(verdict, proposed)])]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _labels(trials: Sequence[Trial]) -> list[str]:
    labels = [f"{code(trial.module)} {text(trial.version)}".strip() for trial in trials]
    count = Counter(labels)
    return [f"{label} ({n})" if count[label] > 1 else label for n, label in enumerate(labels, 1)]


def _rows(
    proposed: Proposed, clauses: list[Clause], core: list[str], trials: Sequence[Trial]
) -> Iterator[list[str]]:
    variants: dict[str, list[str]] = {"": core}
    for clause in clauses:
        if "variant" in clause.facts:
            variants.setdefault(f", {text(clause.facts['variant'])}", list(core)).append(clause.id)
    for variant, ids in variants.items():
        yield [
            f"**Verdict{variant}**",
            *(f"**{t.trouble.partition(':')[0] or t.verdict(ids)}**" for t in trials),
        ]
    for clause in clauses:
        yield [f"Proposed: {code(clause.id)}", *(_cell(t.proposed.get(clause.id)) for t in trials)]
    for clause in proposed.replaced:
        if not clause.untestable:
            yield [f"Today: {code(clause.id)}", *(_cell(t.today.get(clause.id)) for t in trials)]


def _cell(result: Result | None) -> str:
    return _CELLS.get(result.outcome, "skipped") if result else "not run"


def _clause_line(clause: Clause) -> str:
    note = f" Not testable: {text(clause.untestable)}" if clause.untestable not in ("", HANDED_OVER) else ""
    return f"- {code(clause.id)}: {text(clause.says)}{note}"


def _nobody(verdict: str, proposed: Proposed) -> str:
    only_adds = all(clause.level == "convention" for clause in proposed.replaced)
    return "None: the proposal replaces no requirement." if verdict == BREAKS and only_adds else "None."


def _entry(label: str, trial: Trial, ids: list[str]) -> str:
    if trial.trouble:
        return f"**{label}** {text(trial.trouble)}"
    unmet = trial.unmet(ids)
    failed = [result for result in unmet if result.is_failure]
    if not failed:
        open_ones = unmet or [r for r in trial.proposed.values() if r.id in ids and r.outcome == "skipped"]
        return " ".join(
            [f"**{label}**", *(f"{code(r.id)} is {r.outcome}: {text(r.reason)}." for r in open_ones)]
        )
    # Behaviour makes a better example than a signature does.
    result, failure = min(
        ((result, failure) for result in failed for failure in result.failures),
        key=lambda pair: (pair[0].topic == "signature", len(pair[1].message), len(pair[1].repro)),
    )
    dtypes = f" (for {text(dtype_list(result.failures))})" if failure.dtypes else ""
    return "\n\n".join(
        [
            f"**{label}** fails {', '.join(code(r.id) for r in failed)}. "
            f"The smallest counter-example is of {code(result.id)}{dtypes}:",
            markup.block(failure.message, "text"),
            "<details><summary>Reproducer</summary>",
            markup.block(failure.repro, "python"),
            "</details>",
        ]
    )
