"""Everything that knows the test ids and lists of data-apis/array-api-tests, the official suite."""
