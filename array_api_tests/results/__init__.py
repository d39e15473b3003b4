"""The result model, and its JSON and terminal forms."""
