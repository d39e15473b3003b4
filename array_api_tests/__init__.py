"""A conformance test suite for the Python array API standard."""
