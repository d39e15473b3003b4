"""Draws the state machine's scripts, shrinks those that fail, and files each under the clause that it breaks.

The jobs of all APIs share the scripts, so whichever job a breach belongs to also comes upon it.
"""

from collections.abc import Iterator
from functools import lru_cache

from ..cases.calls import Program
from ..cases.steps import Script, Step
from ..errors import Inapplicable
from ..oracle.sharing import Model
from ..results.kinds import INTERMITTENT
from ..spaces.declaring import dtype_factor
from ..spaces.machine import STEPS, Lives, Pool
from ..spec.model import AFTER
from ..target.library import Place, Target
from ..target.outcome import Outcome
from . import crash
from .case import Case
from .crash import IN_A_SCRIPT
from .drawing import run_machine
from .expectations import Fault
from .findings import Finding
from .judge import Judge
from .playing import Play, Player
from .sequencing import InSequence

_SHRUNK_FOR_EACH_CLAUSE = 3


@lru_cache(maxsize=4)
def _scripts(pool: Pool, count: int, seed: int) -> list[Script]:
    scripts: list[Script] = []
    run_machine(lambda: Lives(pool, scripts.append), count, STEPS, seed)
    return scripts


@lru_cache(maxsize=1)
def _plays(target: Target, place: Place, version: str) -> dict[Script, Play]:
    return {}


def judge_scripts(judge: Judge, dtypes: list[str]) -> None:
    context, api = judge.context, judge.job.api.name
    target, place, frugal = context.target, context.place, judge.budget.frugal
    count = context.profile.central_examples // (10 if frugal else 1)
    if not (count and dtypes and place.holds_data):
        raise Inapplicable("no sequences are drawn in this run")
    # Where each dtype and shape costs time, a few of them serve every script.
    dtypes = list(dtype_factor(*dtypes).fitting({}))[: 3 if frugal else None]
    pool = Pool(tuple(dtypes), 2 if frugal else None, target.is_mutable)

    def before_step(program: Program, is_made: bool) -> None:
        setting = crash.Setting([AFTER], (), IN_A_SCRIPT)
        judge.guard.before(crash.Step(judge.job.name, program, place, setting, is_made))

    # Whatever keeps only this job from a script shows here, so that the plays are the same for all.
    before_step(Program.of_source(api, "", {}), is_made=False)
    player = Player(target, place, context.spec, before_step, rehearses="" if frugal else dtypes[0])
    plays = _plays(target, place, context.spec.version)
    breaches: dict[str, list[Play]] = {}
    for script in _scripts(pool, count, context.seed):
        if any((step.api or "asarray") == api and not step.drops for step in script):
            try:
                play = plays[script] = plays.get(script) or player.play(script)
                if play.breach and play.breach.api == api and play.breach.clause in judge.tallies:
                    alike = breaches.setdefault(play.breach.clause, [])
                    if len(alike) < _SHRUNK_FOR_EACH_CLAUSE:
                        alike.append(_shrunk(play, player))
                judge.tallies[AFTER].held += any(
                    step.api == api for step in play.taken[: -1 if play.breach else None]
                )
            except crash.Crashed as crashed:
                if (crashed.step.program.api or "asarray") == api:
                    judge.guard.file(crashed, crash.as_condition(IN_A_SCRIPT))
                break
    for found in breaches.values():
        _file(min(found, key=lambda play: len(play.taken)), player, judge)


def _shorter(steps: list[Step], model: Model) -> Iterator[list[Step]]:
    """Without one step and all that needs it, or with its operand in the place of its result."""
    for number, step in reversed(list(enumerate(steps[:-1]))):
        rest = steps[:number] + steps[number + 1 :]
        yield rest
        if step.makes and step.operands and model.is_alike(step.makes, step.operands[0]):
            yield [each.renamed({step.makes: step.operands[0]}) for each in rest]


def _shrunk(play: Play, player: Player) -> Play:
    assert play.breach
    for steps in _shorter(play.taken, play.model):
        shorter = player.play(tuple(steps))
        if shorter.breach and (shorter.breach.api, shorter.breach.clause) == (
            play.breach.api,
            play.breach.clause,
        ):
            return _shrunk(shorter, player)
    return play


def _file(play: Play, player: Player, judge: Judge) -> None:
    """The reproducer reads the arrays on the way only if the fault needs that."""
    assert play.breach
    breach, place = play.breach, judge.context.place
    right = InSequence(breach.expectation)
    for reads in (False, True):
        case = Case(player.program(play.taken, reads), {breach.clause: right}, [breach.dtype])
        verdict = judge.judge_case(case, (), place)
        if finding := verdict and verdict.findings.get(breach.clause):
            break
    else:
        outcome = Outcome(judge.context.target, judge.program_of(case.call), place)
        fault = Fault(
            "an array was not what it should be after the last step; a second try was right", INTERMITTENT
        )
        finding = Finding(case, outcome, breach.clause, (breach.dtype,), right, fault, breach.clause)
    finding.drawn = True
    judge.file(finding, crash.as_condition(IN_A_SCRIPT), IN_A_SCRIPT)
