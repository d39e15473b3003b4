"""Plants each fault of a model-written set in the reference library, and counts those that fail a `must`."""

import argparse
from functools import partial
from multiprocessing import Pool
from typing import get_args

from array_api_tests.spaces.planner import PROFILES, Cost, Profile
from faults.catalogue import collection
from faults.scoring import catches


def is_caught(name: str, faults: str, cost: Cost, profile: Profile, seed: int) -> bool:
    return catches(collection(faults)[name].plants()[0], cost, profile, seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", choices=["held-out", "reported", "kernels"])
    parser.add_argument("--cost", choices=get_args(Cost), default="cheap", help="plan as for such a library")
    parser.add_argument("--profile", choices=PROFILES, default="default")
    parser.add_argument("--max-examples", type=int, help="by default the profile's")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    names, profile = list(collection(given.faults)), PROFILES[given.profile]
    if given.max_examples is not None:
        profile = profile.with_examples(given.max_examples)
    judge = partial(is_caught, faults=given.faults, cost=given.cost, profile=profile, seed=given.seed)
    with Pool(2) as pool:
        missed = [name for name, hit in zip(names, pool.map(judge, names, 1), strict=True) if not hit]
    print(*(f"missed: {name}" for name in missed), sep="\n")
    print(f"caught {len(names) - len(missed)} of {len(names)}")


if __name__ == "__main__":
    main()
