"""Tests on array libraries that are really installed."""
