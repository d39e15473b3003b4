"""What a result must be like, and the reproducer that shows where one is not."""
