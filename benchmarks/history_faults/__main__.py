"""Plants each of these faults in the reference library, and prints the strictest level that it newly fails.

Arguments are names of faults; the default is all. A fault that its own APIs miss meets the whole suite.
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack

from tests.harness import results_of
from tests.libraries.reference import planted

from . import faults

LEVELS = "must", "should", "convention"


def _failures(apis: list[str] | None) -> set[tuple[int, str, str]]:
    results = results_of(apis).values()
    return {(LEVELS.index(each.level), each.id, f.kind) for each in results for f in each.failures}


def _verdict(name: str, sound: set[tuple[int, str, str]]) -> tuple[str, str]:
    fault = faults()[name]
    plants = fault.plants()
    with ExitStack() as stack:
        for plant in plants:
            stack.enter_context(planted(plant))
        for apis in ([fault.api], [plant.api for plant in plants], None):
            if new := _failures(apis and sorted(set(apis))) - sound:
                return LEVELS[min(new)[0]], min(new)[1]
    return "missed", ""


def main() -> None:
    names = sys.argv[1:] or list(faults())
    sound, levels = _failures(None), Counter[str]()
    for name in names:
        try:
            with ProcessPoolExecutor(1) as process:
                level, result = process.submit(_verdict, name, sound).result()
        except BrokenProcessPool:
            level, result = "must", "a crash"
        levels[level] += 1
        print(f"{level:11}{faults()[name].family:10}{name}  {result}", flush=True)
    print(f"caught {len(names) - levels['missed']} of {len(names)}: {dict(levels)}")


if __name__ == "__main__":
    main()
