"""Plants each of these faults in the reference library, and prints the strictest level that it newly fails.

The suite runs on the APIs that a fault is planted in. With --whole, one that they miss meets the whole suite.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from functools import cache

from faults.catalogue import collection
from faults.reference import planted
from faults.scoring import results_of

LEVELS = "must", "should", "convention"


@cache
def _sound(api: str | None) -> set[tuple[int, str, str]]:
    return _failures(api)


def _failures(api: str | None) -> set[tuple[int, str, str]]:
    results = results_of(api and [api]).values()
    return {(LEVELS.index(each.level), each.id, f.kind) for each in results for f in each.failures}


def _new_failure(name: str, api: str | None, sound: set[tuple[int, str, str]]) -> tuple[str, str] | None:
    with ExitStack() as stack:
        for plant in collection("stateful")[name].plants():
            stack.enter_context(planted(plant))
        new = _failures(api) - sound
    return (LEVELS[min(new)[0]], min(new)[1]) if new else None


def _verdict(name: str, whole: bool) -> tuple[str, str]:
    fault = collection("stateful")[name]
    for api in dict.fromkeys([fault.api, *(plant.api for plant in fault.plants()), *[None] * whole]):
        try:
            with ProcessPoolExecutor(1) as process:
                if found := process.submit(_new_failure, name, api, _sound(api)).result():
                    return found
        except BrokenProcessPool:
            return "must", "a crash"
    return "missed", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="faults or subjects; by default all")
    parser.add_argument("--whole", action="store_true")
    options, levels = parser.parse_args(), Counter[str]()
    faults = collection("stateful")
    names = [n for n, f in faults.items() if not options.names or {n, f.subject} & {*options.names}]
    for name in names:
        level, result = _verdict(name, options.whole)
        levels[level] += 1
        print(f"{level:11}{faults[name].subject:21}{name}  {result}", flush=True)
    print(f"caught {len(names) - levels['missed']} of {len(names)}: {dict(levels)}")


if __name__ == "__main__":
    main()
