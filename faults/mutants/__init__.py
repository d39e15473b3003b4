"""The faults that are generated: every API crossed with ways to go wrong."""
