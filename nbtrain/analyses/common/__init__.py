"""What analyses of every kind share."""
