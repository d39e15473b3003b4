"""Acceptable answers and tolerances. The right answer for `f` never comes from NumPy's `f`."""
