"""Faults planted mechanically in the reference library. Run `python -m benchmarks.mutation --help`."""
