"""Plants each of these faults in the reference library and counts those that fail a `must`."""

from multiprocessing import Pool

from benchmarks.mutation.score import catches

from . import faults


def is_caught(name: str) -> bool:
    return catches(faults()[name].plant)


def main() -> None:
    names = list(faults())
    with Pool(2) as pool:
        missed = [name for name, hit in zip(names, pool.map(is_caught, names, 1), strict=True) if not hit]
    print(*(f"missed: {name}" for name in missed), sep="\n")
    print(f"caught {len(names) - len(missed)} of {len(names)}")


if __name__ == "__main__":
    main()
