"""Tests of the suite's parts, mostly in this process and on the reference library."""
