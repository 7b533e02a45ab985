"""Questions put to a snapshot, one a file."""
