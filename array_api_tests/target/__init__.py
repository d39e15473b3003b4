"""The only code that touches a library under test: load, put, call, get, probe."""
