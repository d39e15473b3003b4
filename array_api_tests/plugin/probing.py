"""Announces calls to the watch, and enters in the notebook those that are made once for the whole run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..engine.crashes import Crashed, PendingCall
from ..engine.deadly import BeforeCall, Fatal
from ..errors import Blocked, Death
from ..target import state
from .notebook import Fate, Notebook, digest
from .watch import Note, Watch

# Seconds, for how long to wait for a probe that another worker has begun: that worker may have been killed.
_LONGEST_PROBE, _TIME_TO_NOTICE = 600, 30


class Announcer:
    """A death in a probe is the host's to write down, since this process may not live to."""

    def __init__(self, watch: Watch, notebook: Notebook, timeout: float) -> None:
        self._watch, self._notebook = watch, notebook
        self._patience = 2 * (timeout or _LONGEST_PROBE) + _TIME_TO_NOTICE
        self.note = Note()  # of the last call
        self.call: PendingCall | None = None
        self.deaths: dict[int, Death] = {}  # by the key of each call in which a probe died
        self._attempts: dict[str, Fate] = {}

    def announce(self, note: Note, call: PendingCall | None = None) -> None:
        self.note, self.call = note, call
        self._watch.before(note)

    def _claim(self, probe: str) -> Fate | None:
        return self._notebook.claim(probe, self._patience, lambda: self._watch.before(self.note))

    def probe(
        self, name: str, make: Callable[[BeforeCall], None], require_health: Callable[[bool], None]
    ) -> None:
        """Make a probe, unless it is known to survive. Raises `Fatal` if it is known to die."""
        probe, before = digest(name), (self.note, self.call)
        require_health(False)  # what the job has done so far is not the probe's doing
        fate = self._claim(probe)
        if fate and not fate.key:
            return

        def before_call(call: PendingCall) -> None:
            key = call.key
            if fate and fate.death and fate.key == key:
                self.deaths[key] = fate.death
                self.announce(*before)
                raise Fatal(Crashed(call, fate.death))
            self.announce(Note(key, call.purpose.clauses, call.program.source, probe), call)

        self.announce(Note(probe=probe))
        try:
            with state.afresh():
                make(before_call)
        except Exception:
            if not fate:
                self._notebook.release(probe)
            raise
        require_health(True)
        self._notebook.write(probe, fate or Fate())
        self.announce(*before)

    @contextmanager
    def attempting(self, name: str) -> Iterator[None]:
        probe, before = digest(name), (self.note, self.call)
        if fate := self._attempts.get(probe) or self._claim(probe):
            self._attempts[probe] = fate
            if fate.death:
                raise Blocked(name, "crashed")
            yield
            return
        self.announce(Note(probe=probe))
        try:
            yield
        except Exception:
            self._survived(probe, *before)
            raise
        self._survived(probe, *before)

    def _survived(self, probe: str, note: Note, call: PendingCall | None) -> None:
        self._notebook.write(probe, Fate())
        self.announce(note, call)
