"""The conformance checks: one module for each chapter of the standard."""
