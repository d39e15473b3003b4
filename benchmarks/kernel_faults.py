"""Plants each of these faults in the reference library and counts those that fail a `must`."""

import argparse
from functools import partial
from multiprocessing import Pool
from typing import get_args

from array_api_tests.spaces.planner import Cost
from faults.catalogue import collection
from faults.scoring import catches


def is_caught(name: str, cost: Cost) -> bool:
    return catches(collection("kernels")[name].plants()[0], cost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cost", choices=get_args(Cost), default="cheap", help="plan as for such a library")
    names, judge = list(collection("kernels")), partial(is_caught, cost=parser.parse_args().cost)
    with Pool(2) as pool:
        missed = [name for name, hit in zip(names, pool.map(judge, names, 1), strict=True) if not hit]
    print(*(f"missed: {name}" for name in missed), sep="\n")
    print(f"caught {len(names) - len(missed)} of {len(names)}")


if __name__ == "__main__":
    main()
