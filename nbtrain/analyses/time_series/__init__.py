"""What the analyses of a time series share."""
