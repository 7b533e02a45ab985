"""Reading, reviewing and splitting tables."""
