"""What may vary in a call, and which of those variations to try. Nothing here knows a library."""
