"""What the analyses of a map share."""
