"""Finds the gaps of a library that a package's source can meet. The source is parsed, and never run."""
