"""Whether two arrays share memory, by evidence: identity, a write that shows through, one address."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..errors import LIBRARY_ERRORS, Inapplicable
from ..inputs.arrays import Data
from ..inputs.capsules import are_comparable
from ..target.outcome import Outcome, Unreadable
from ..target.routes import buffer_address
from .basic import Expectation
from .faults import Fault
from .script import Script


def write_shows(written: Any, watched: Any, host: Any) -> bool | None:
    """Whether a write to one array changes the other. None if it cannot be written."""
    before, other = host(written).copy(), host(watched).tobytes()
    value = bool(before.flat[0] == 0)
    try:
        written[...] = value if before.dtype == bool else int(value)
    except Exception:
        return None
    return None if host(written).tobytes() == before.tobytes() else bool(host(watched).tobytes() != other)


@dataclass
class Sharing:
    identical: bool = False
    same_address: bool | None = None
    write: tuple[str, str] | None = None  # a write to the first part showed in the second
    writable: bool = False

    @property
    def word(self) -> str:
        """What the result is, for an observation."""
        if self.identical:
            return "same object"
        if self.write or (self.same_address and not self.writable):
            return "view"
        if self.same_address:
            return "copy on write"
        return "copy" if self.writable or self.same_address is False else "new object"


def _address_of(outcome: Outcome, part: str) -> Any:
    return buffer_address if isinstance(outcome.value(part), np.ndarray) else outcome.target.address


def sharing_of(outcome: Outcome, a: str, b: str) -> Sharing:
    """Alters both arrays."""
    first, second = outcome.array(a), outcome.array(b)
    if first is second:
        return Sharing(identical=True)
    evidence = Sharing()
    if outcome.host(a).size == 0 or outcome.host(b).size == 0:
        return evidence
    try:
        found = [_address_of(outcome, part)(outcome.value(part)) for part in (a, b)]
        if are_comparable(found[0][0], found[1][0]):
            evidence.same_address = found[0][0] == found[1][0]
    except LIBRARY_ERRORS:
        pass
    for written, watched in ((a, b), (b, a)):
        pair = outcome.value(written), outcome.value(watched)
        shows = outcome.guarded(f"reading {written} again", write_shows, *pair, outcome.read)
        evidence.writable |= shows is not None
        if shows:
            evidence.write = (written, watched)
            break
    return evidence


def relation(outcome: Outcome) -> str:
    """In a word or two, what a call made of its input `x`."""
    if outcome.error is not None:
        return f"raises {type(outcome.error).__name__}"
    try:
        return sharing_of(outcome, "out", "x").word
    except (Unreadable, Inapplicable):
        return "cannot be told"


def is_shared(outcome: Outcome) -> bool:
    return relation(outcome) in ("same object", "view", "copy on write")


def is_view_of_an_input(outcome: Outcome) -> bool:
    """Whether an array of the result is elements of an input, in that input's memory. Alters both."""
    with suppress(Unreadable, Inapplicable):
        pairs = [
            (part, name)
            for part in (outcome.arrays() if outcome.error is None else ())
            for name, x in outcome.program.inputs.items()
            if _is_among(outcome.host(part), x.data)
        ]
        found = (sharing_of(outcome, *pair) for pair in pairs)
        return any(each.identical or each.write or each.same_address for each in found)
    return False


def _is_among(elements: Data, others: Data) -> bool:
    mine, theirs = ({each.tobytes() for each in x.flat} for x in (elements, others))
    return elements.dtype == others.dtype and mine <= theirs


@dataclass
class _Aliasing(Expectation):
    source: str = "x"
    of: str = "out"
    writes = True

    def _addresses(self, script: Script) -> str:
        """Source that is true if both arrays start at one address."""
        found = []
        for part in (self.of, self.source):
            address = _address_of(script.outcome, part) if part in script.outcome.scope else None
            found.append(f"{script.use(address or script.outcome.target.address or buffer_address)}({part})")
        return f"first, second = {found[0]}, {found[1]}\nsame_address = first[0] == second[0]"


class Independent(_Aliasing):
    """A change to either array cannot reach the other."""

    kind = "shared memory"

    def fault(self, outcome: Outcome) -> Fault | None:
        found = sharing_of(outcome, self.of, self.source)
        if found.identical:
            text = f"{self.of} is {self.source} itself"
        elif found.write:
            text = "a write to {} changes {}".format(*found.write)
        elif found.same_address and not found.writable:
            text = f"{self.of} and {self.source} start at the same address"
        elif found.writable or found.same_address is False:
            return None
        else:
            raise Inapplicable("neither a write nor an address can show whether memory is shared")
        is_harmless = not (found.identical or found.write)
        return Fault(text, self.kind, partial(self._showing, found), is_harmless=is_harmless)

    def assertion(self, script: Script) -> str:
        return self._showing(Sharing(), script)

    def _showing(self, found: Sharing, script: Script) -> str:
        lines = [f"assert {self.of} is not {self.source}"]
        if found.write:
            lines.append(f"assert not {script.use(write_shows)}({', '.join(found.write)}, {script.reader()})")
        elif found.same_address:
            lines += [self._addresses(script), "assert not same_address"]
        return "\n".join(lines)


class Shares(_Aliasing):
    """No copy was made."""

    kind = "needless copy"

    def fault(self, outcome: Outcome) -> Fault | None:
        evidence = sharing_of(outcome, self.of, self.source)
        if evidence.identical or evidence.write or evidence.same_address:
            return None
        if outcome.program.compiled:
            raise Inapplicable("a compiler decides which memory the results of a function get")
        if evidence.same_address is False:
            return self.failing(f"{self.of} is a copy: it starts at another address than {self.source}")
        # A write that does not show proves nothing: a library may copy on write.
        raise Inapplicable("no address shows whether a copy was made")

    def assertion(self, script: Script) -> str:
        if script.outcome.target.address is None:
            return f"assert {self.of} is not None"
        return f"{self._addresses(script)}\nassert same_address"
