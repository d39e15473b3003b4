"""Joins the spec, cases, oracle and target: runs a check on one API and gives its results."""
