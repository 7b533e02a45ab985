"""A model as plain-data steps."""
