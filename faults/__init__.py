"""A sound reference library, and the faults that tests and benchmarks plant in it."""
