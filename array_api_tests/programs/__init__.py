"""Calls and sequences of calls as values, and the source that makes them."""
