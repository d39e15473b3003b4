"""What `make lowest` runs: the suite with each of its dependencies at the floor in pyproject.toml."""
