import argparse
import sys
import warnings
from collections import Counter

from array_api_tests.spec import versions
from faults.mutants.special.catalogue import is_as_in_the_latest, mutants_for, special_cases
from faults.mutants.special.freedoms import freedom
from faults.mutants.special.score import SURVIVED, WRONGLY_FAILED, verdict


def main() -> int:
    parser = argparse.ArgumentParser(description="Spoil each special case, and list the mutants that pass.")
    parser.add_argument("--function", help="only these APIs, separated by commas")
    parser.add_argument("--version", choices=versions(), help="only this version")
    parser.add_argument("--open", action="store_true", help="also list the mutants that conform")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    is_sound = True
    for version in [options.version] if options.version else versions():
        apis = options.function and options.function.split(",")
        clauses = [clause for clause in special_cases(version) if not apis or clause.api in apis]
        counts = Counter()
        for clause in clauses:
            mutants = mutants_for(version, clause)
            faults = [mutant for mutant in mutants if not freedom(mutant)]
            assert faults, f"no mutant breaks {clause.id}"
            # The same rule is the same code in every version, so one fault shows that it is tried there.
            for mutant in faults[:1] if is_as_in_the_latest(version, clause) else mutants:
                counts[found := verdict(mutant)] += 1
                if found in (SURVIVED, WRONGLY_FAILED) or (options.open and freedom(mutant)):
                    print(f"{found}: {mutant}", flush=True)
        print(f"\n{version}: {counts.total()} mutants of {len(clauses)} special cases")
        print(*(f"{count:>7}  {found}" for found, count in counts.most_common()), sep="\n", flush=True)
        is_sound &= not (counts[SURVIVED] or counts[WRONGLY_FAILED])
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
