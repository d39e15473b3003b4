"""The trials of a proposal as Markdown, to paste into its discussion."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from ..results import markup
from ..results.markup import code, text
from ..results.model import Result
from ..results.terminal import dtype_list, few
from ..spec import IMPLICIT, Clause
from .overlay import Proposed
from .own_checks import HANDED_OVER
from .status import (
    BREAKS,
    CHANGES,
    CONFORMS,
    NOTHING,
    RENAMED,
    UNTESTED,
    LibraryResults,
    binding,
    doubts,
    gaps,
    unmet,
    verdict,
)

_HEADINGS = {
    CONFORMS: "Already conforms",
    RENAMED: "Conforms under another name",
    BREAKS: "Conforms today and would stop",
    CHANGES: "Would have to change",
    UNTESTED: "Not tested",
}
_CELLS = {"crashed": "✗ crashes", "failed": "✗ fails", "passed": "✓ holds", "blocked": "⊘ blocked"}
_LISTED = 8  # more clauses than this share a row, or are counted
_NOTHING = "**Nothing to judge.** The proposal asks nothing new of a library that a check can judge."


def summary(proposed: Proposed, trials: Sequence[LibraryResults]) -> str:
    proposal, labels, core = proposed.proposals[0], _labels(trials), binding(proposed)
    # A clause that is judged on the cases of others has no result unless those give occasion.
    judged = {name for trial in trials for name in trial.proposed} | proposed.written
    shown = [clause for clause in proposed.testable if clause.id in judged or clause.name not in IMPLICIT]
    blocks = [
        f"## {text(proposal.title)}",
        f"{markup.link(code(proposal.name), proposal.link)} laid over version {proposed.spec.version}.",
        markup.table(["", *labels], _rows(proposed, shown, trials)),
        "" if proposed.testable else _NOTHING,
        "\n".join(_lines(proposed)),
    ]
    groups: dict[str, list[tuple[str, LibraryResults]]] = {name: [] for name in (*_HEADINGS, NOTHING)}
    for label, trial in zip(labels, trials, strict=True):
        groups[verdict(proposed, trial, core)].append((label, trial))
    for name, heading in _HEADINGS.items():
        entries = [_entry(label, proposed, trial, core) for label, trial in groups[name]]
        if name == CHANGES and groups[BREAKS]:
            entries.insert(0, f"{', '.join(label for label, _ in groups[BREAKS])}: see above.")
        if entries or (name not in (UNTESTED, RENAMED) and core):
            only_adds = name == BREAKS and proposed.only_adds
            nobody = "None: the proposal replaces no requirement." if only_adds else "None."
            blocks += [f"### {heading}", *(entries or [nobody])]
    apart = [
        f"- **{label}**: {_some(list(found))}, in the way of {_some(sorted(set().union(*found.values())))}."
        for label, trial in zip(labels, trials, strict=True)
        if (found := gaps(proposed, trial))
    ]
    if apart:
        lead = "These are missing or fail without the proposal too, and count towards no verdict."
        blocks += ["### Gaps that a library has anyway", lead, "\n".join(apart)]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _labels(trials: Sequence[LibraryResults]) -> list[str]:
    labels = [f"{code(trial.module)} {text(trial.version)}".strip() for trial in trials]
    labels = [f"{text(t.label)}: {name}" if t.label else name for t, name in zip(trials, labels, strict=True)]
    count = Counter(labels)
    return [f"{label} ({n})" if count[label] > 1 else label for n, label in enumerate(labels, 1)]


def _some(names: Sequence[str]) -> str:
    return few([code(name) for name in names], _LISTED)


def _grouped(proposed: Proposed, clauses: Collection[Clause]) -> dict[str, list[Clause]]:
    """By the title of their row. Many that the proposal does not spell out share one."""
    groups: dict[str, list[Clause]] = {}
    for clause in clauses:
        shared = f"{code(clause.name)} of {{}} APIs" if "derived" in clause.facts else ""
        level = "requirements" if proposed.binds(clause) else "recommendations"
        title = shared or f"{{}} {level} of {code(clause.api)}"
        is_alone = clause.id in proposed.written or clause.name == "present"
        groups.setdefault(code(clause.id) if is_alone else title, []).append(clause)
    rows: dict[str, list[Clause]] = {}
    for title, group in groups.items():
        is_shared = len(group) > 1 and len(clauses) > _LISTED
        rows |= {title.format(len(group)): group} if is_shared else {code(c.id): [c] for c in group}
    return rows


def _rows(proposed: Proposed, shown: list[Clause], trials: Sequence[LibraryResults]) -> Iterator[list[str]]:
    for variant in dict.fromkeys(["", *(clause.facts.get("variant", "") for clause in proposed.testable)]):
        clauses = binding(proposed, variant)
        verdicts = (t.trouble.partition(":")[0] or verdict(proposed, t, clauses) for t in trials)
        yield [f"**Verdict{f', {text(variant)}' * bool(variant)}**", *(f"**{each}**" for each in verdicts)]
    for title, group in _grouped(proposed, shown).items():
        word = "Proposed" if len(group) > 1 or proposed.binds(group[0]) else "Recommended"
        api = group[0].api if group[0].id == f"{group[0].api}/present" else ""
        cells = (
            f"as {code(t.names[api])}" if api in t.names and not t.trouble else _cell(group, t.proposed)
            for t in trials
        )
        yield [f"{word}: {title}", *cells]
    for title, group in _grouped(proposed, [c for c in proposed.replaced if not c.untestable]).items():
        yield [f"Today: {title}", *(_cell(group, trial.today) for trial in trials)]


def _cell(group: Sequence[Clause], results: Mapping[str, Result]) -> str:
    count = Counter(results[clause.id].outcome for clause in group if clause.id in results)
    words = {outcome: word for outcome, word in (_CELLS | {"skipped": "skipped"}).items() if count[outcome]}
    return (
        ", ".join(word + (f" {count[o]}" if len(group) > 1 else "") for o, word in words.items()) or "not run"
    )


def _lines(proposed: Proposed) -> Iterator[str]:
    """The words of what it spells out, of each new dtype or promotion, and of each function's values."""
    told = [
        c for c in proposed.clauses if c.id in proposed.written or "derived" in c.facts or c.name == "values"
    ]
    for title, (clause, *_) in _grouped(proposed, told).items():
        reason = "" if clause.untestable in ("", HANDED_OVER) else f" Not testable: {text(clause.untestable)}"
        yield f"- {title}: {text(clause.says)}{reason}"
    yield from (f"- {code(note.about)}: {text(note.text)}" for note in proposed.notes)


def _entry(label: str, proposed: Proposed, trial: LibraryResults, clauses: list[Clause]) -> str:
    if trial.trouble:
        return f"**{label}** {text(trial.trouble)}"
    results = unmet(proposed, trial, clauses)
    failed = [result for result in results if result.is_failure]
    if not failed:
        reasons = [(r.id, f"is {r.outcome}: {r.reason}") for r in results] or doubts(proposed, trial, clauses)
        words = [f"{code(name)} {text(why).rstrip('.')}." for name, why in reasons]
        advised = [c.id for c in proposed.testable if not proposed.binds(c)]
        if missed := [name for name in advised if name in trial.proposed and trial.proposed[name].is_failure]:
            words.append(f"Of what is only recommended, it fails {_some(missed)}.")
        return " ".join([f"**{label}**", *words])
    # Behaviour makes a better example than a signature does.
    result, failure = min(
        ((result, failure) for result in failed for failure in result.failures),
        key=lambda pair: (pair[0].topic == "signature", len(pair[1].message), len(pair[1].repro)),
    )
    dtypes = f" (for {text(dtype_list(result.failures))})" if failure.dtypes else ""
    departs = f"It does not conform today, as it fails {code(trial.departure)}. " if trial.departure else ""
    return "\n\n".join(
        [
            f"**{label}** fails {_some([r.id for r in failed])}. {departs}"
            f"The smallest counter-example is of {code(result.id)}{dtypes}:",
            markup.block(failure.message, "text"),
            "<details><summary>Reproducer</summary>",
            markup.block(failure.repro, "python"),
            "</details>",
        ]
    )
