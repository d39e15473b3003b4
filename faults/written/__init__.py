"""The faults that are written out one by one, by subject. `faults.catalogue` has their format."""
