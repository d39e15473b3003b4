"""A conformance test suite for the Python array API standard.

PYTEST_DONT_REWRITE: the library's process imports this package before pytest starts, which would warn.
"""
