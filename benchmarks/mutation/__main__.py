import argparse
import json
import random
from collections import Counter
from dataclasses import astuple
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from typing import get_args

from array_api_tests.spaces.planner import PROFILES, Cost
from faults.mutants.bands import Band, drawn_bands
from faults.mutants.triggered import Mutant
from faults.scoring import SPEC, all_mutants, is_caught

from .official import caught_by_official


def table(title: str, caught: dict[Mutant, bool]) -> None:
    print(f"\n{title}: {sum(caught.values())} of {len(caught)} ({sum(caught.values()) / len(caught):.2%})")
    kinds = ["ignored keyword" if m.kind.startswith("ignored") else m.kind for m in caught]
    total, found = (
        Counter(kinds),
        Counter(kind for kind, hit in zip(kinds, caught.values(), strict=True) if hit),
    )
    for kind in sorted(total):
        print(f"  {kind:<16} {found[kind]:>5} of {total[kind]}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Plant faults in the reference library and count those caught."
    )
    parser.add_argument("--function", help="only these APIs, separated by commas")
    parser.add_argument("--sample", type=int, help="only this many mutants, chosen at random")
    parser.add_argument("--seed", type=int, default=0, help="for the sample and the bands")
    parser.add_argument("--bands", type=int, metavar="N", help="N faults that each need values in one decade")
    parser.add_argument("--official", type=Path, help="also run the checkout of array-api-tests at this path")
    parser.add_argument(
        "--survivors", type=Path, help="write the survivors here; if it exists, run only those"
    )
    parser.add_argument(
        "--triggers", type=int, default=1, help="how many conditions each fault needs at once"
    )
    parser.add_argument("--cost", choices=get_args(Cost), default="cheap", help="plan as for such a library")
    parser.add_argument("--profile", choices=PROFILES, default="default")
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()
    with Pool(options.processes) as pool:
        apis = options.function.split(",") if options.function else list(SPEC.apis)
        if options.survivors and options.survivors.exists():
            made = Band if options.bands else Mutant
            mutants = [made(*row) for row in json.loads(options.survivors.read_text())]
        elif options.bands:
            mutants = sorted(drawn_bands(SPEC, options.bands, options.seed, apis), key=astuple)
        else:
            mutants = [
                mutant
                for found in pool.map(partial(all_mutants, triggers=options.triggers), apis, 1)
                for mutant in found
            ]
        print(
            f"{len(mutants)} witnessed mutants of {len({mutant.api for mutant in mutants})} APIs", flush=True
        )
        if options.sample:
            mutants = sorted(random.Random(options.seed).sample(mutants, options.sample), key=astuple)
        judge = partial(is_caught, cost=options.cost, profile=options.profile)
        caught = dict(zip(mutants, pool.map(judge, mutants, 20), strict=True))
    survivors = [mutant for mutant, hit in caught.items() if not hit]
    print(*(f"survived: {mutant}" for mutant in survivors), sep="\n")
    table("This suite", caught)
    if options.survivors:
        options.survivors.write_text(json.dumps([astuple(mutant) for mutant in survivors]))
    if options.official:
        table("The official suite", caught_by_official(options.official, mutants))


if __name__ == "__main__":
    main()
