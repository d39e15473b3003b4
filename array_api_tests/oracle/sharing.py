"""A model on the host of live arrays: their values, and which of them may share memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs.arrays import Data
from ..programs.operations import Operation


@dataclass
class Modelled:
    data: Data
    cells: Data  # a number for the memory of each element. Equal numbers may be the same memory


class Model:
    def __init__(self) -> None:
        self.live: dict[str, Modelled] = {}
        self.makers: dict[str, Operation] = {}
        # For each name: the names that data passed to or from, and in which step.
        self._links: dict[str, list[tuple[str, Operation]]] = {}
        self._cells = 0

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

    def may_share(self, one: str, other: str) -> bool:
        return not set(self.live[one].cells.flat).isdisjoint(self.live[other].cells.flat)

    def repeats(self, name: str) -> bool:
        return len(set(self.live[name].cells.flat)) < self.live[name].cells.size

    def take(self, step: Operation) -> dict[str, Data]:
        """Returns, for each array that a write may have reached, the values that it then has."""
        if step.drops:
            del self.live[step.operands[0]]
            return {}
        data, name = self.values(step), step.makes or step.operands[0]
        for operand in step.operands[step.writes :]:
            self._links.setdefault(name, []).append((operand, step))
            self._links.setdefault(operand, []).append((name, step))
        if step.writes:
            return self._write(name, step.key, data)
        if step.values and not step.apart:
            cells = np.array(step.values(self.live[step.operands[0]].cells))
        else:
            self._cells += data.size
            cells = np.arange(self._cells - data.size, self._cells).reshape(data.shape)
        self.live[name], self.makers[name] = Modelled(data, cells), step
        return {}

    def _write(self, name: str, key: Any, data: Data) -> dict[str, Data]:
        target = self.live[name]
        written = dict(zip(np.ravel(target.cells[key]).tolist(), np.ravel(data[key]), strict=True))
        target.data, reached = data, {}
        for other, each in self.live.items():
            if other != name and not written.keys().isdisjoint(each.cells.flat):
                values = [
                    written.get(cell, old) for cell, old in zip(each.cells.flat, each.data.flat, strict=True)
                ]
                reached[other] = np.array(values, each.data.dtype).reshape(each.data.shape)
        return reached

    def between(self, one: str, other: str) -> list[Operation] | None:
        """The steps by which data passed between two arrays, on the shortest way."""
        ways: dict[str, list[Operation]] = {one: []}
        for name in (queue := [one]):
            for neighbour, step in self._links.get(name, ()):
                if neighbour not in ways:
                    ways[neighbour] = [*ways[name], step]
                    queue.append(neighbour)
        return ways.get(other)
