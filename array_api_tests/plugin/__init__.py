"""The pytest front door. `hooks` is loaded only for a conformance run."""
