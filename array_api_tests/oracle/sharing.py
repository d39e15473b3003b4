"""A model on the host of live arrays: their values, and which of them may share memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs.arrays import Data
from ..programs.operations import Operation


@dataclass
class Modelled:
    data: Data
    # Any view may be a copy, so the memory may be that of this array or of any that it came from.
    # For each such owner, the oldest first: the place of each element in its memory.
    cells: dict[str, Data]

    def may_repeat(self) -> bool:
        return any(len(set(cells.flat)) < cells.size for cells in self.cells.values())

    def may_share(self, other: "Modelled") -> bool:
        owners = self.cells.keys() & other.cells.keys()
        return any(not set(self.cells[owner].flat).isdisjoint(other.cells[owner].flat) for owner in owners)

    def after(self, writes: dict[str, dict[int, Any]]) -> list[Data]:
        """The values that it may have after a write, which is given by owner and then by place."""
        found: dict[bytes, Data] = {}  # most owners give the same
        for owner, places in self.cells.items():
            written = writes.get(owner, {})
            if not written.keys().isdisjoint(places.flat):
                values = [
                    written.get(place, old) for place, old in zip(places.flat, self.data.flat, strict=True)
                ]
                data = np.array(values, self.data.dtype).reshape(self.data.shape)
                found[data.tobytes()] = data
        return list(found.values())


class Model:
    def __init__(self) -> None:
        self.live: dict[str, Modelled] = {}
        self.makers: dict[str, Operation] = {}
        # For each name: the names that data passed to or from, and in which step.
        self._links: dict[str, list[tuple[str, Operation]]] = {}

    def values(self, step: Operation) -> Data:
        """What the step makes, or what its target then holds."""
        if step.new:
            return step.new.data
        assert step.values
        operands = [self.live[name].data for name in step.operands]
        if not step.writes:
            return np.array(step.values(*operands))
        whole = operands[0].copy()
        whole[step.key] = step.values(*operands)
        return whole

    def take(self, step: Operation) -> dict[str, list[Data]]:
        """Returns, for each other array, the values that it may have if a write has reached it."""
        if step.drops:
            del self.live[step.operands[0]]
            return {}
        data, name = self.values(step), step.makes or step.operands[0]
        for operand in step.operands[step.writes :]:
            self._links.setdefault(name, []).append((operand, step))
            self._links.setdefault(operand, []).append((name, step))
        if step.writes:
            return self._write(name, step.key, data)
        cells = {}
        if step.values and not step.apart:
            source = self.live[step.operands[0]]
            cells = {owner: np.array(step.values(places)) for owner, places in source.cells.items()}
        cells[name] = np.arange(data.size).reshape(data.shape)
        self.live[name], self.makers[name] = Modelled(data, cells), step
        return {}

    def _write(self, name: str, key: Any, data: Data) -> dict[str, list[Data]]:
        target = self.live[name]
        target.data = data
        writes = {
            owner: dict(zip(np.ravel(places[key]).tolist(), np.ravel(data[key]), strict=True))
            for owner, places in target.cells.items()
        }
        return {other: each.after(writes) for other, each in self.live.items() if other != name}

    def between(self, one: str, other: str) -> list[Operation] | None:
        """The steps by which data passed between two arrays, on the shortest way."""
        ways: dict[str, list[Operation]] = {one: []}
        for name in (queue := [one]):
            for neighbour, step in self._links.get(name, ()):
                if neighbour not in ways:
                    ways[neighbour] = [*ways[name], step]
                    queue.append(neighbour)
        return ways.get(other)
