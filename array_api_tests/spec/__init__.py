"""Loads `spec-versions/` and answers questions about it."""

from .loader import load_spec, releases, versions
from .model import IMPLICIT, LEVELS, TOPICS, Api, Clause, Spec

__all__ = ["IMPLICIT", "LEVELS", "TOPICS", "Api", "Clause", "Spec", "load_spec", "releases", "versions"]
